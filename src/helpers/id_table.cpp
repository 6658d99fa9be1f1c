#include "helpers/id_table.hpp"

#include "base/bytes.hpp"
#include "base/item_size.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace herald::detail {

namespace {

constexpr std::size_t id_bytes = sizeof(std::uint64_t);

// A large table misses the cache at every probe, so fetch this many probes ahead.
constexpr std::size_t lookahead = 16;

std::uint64_t id_at(const std::byte* entry) { return load<std::uint64_t>(entry); }

}  // namespace

id_table::id_table(std::span<const std::byte> missing) : vacant_slot_(id_bytes + missing.size()) {
  std::memcpy(vacant_slot_.data(), &vacant, id_bytes);
  std::ranges::copy(missing, vacant_slot_.begin() + id_bytes);
  rebuild(2);
}

/// The id's slot, or the vacant one where it belongs.
inline std::size_t id_table::place_of(std::uint64_t id) const {
  if (id == vacant) return mask_ + 1;
  std::size_t place = hash_of(id) & mask_;
  while (id_at(slot(place)) != id && id_at(slot(place)) != vacant) place = (place + 1) & mask_;
  return place;
}

bool id_table::occupied(std::size_t place) const {
  return place > mask_ ? has_last_id_ : id_at(slot(place)) != vacant;
}

void id_table::rebuild(std::size_t places) {
  const std::size_t bytes = entry_bytes();
  const std::vector<std::byte> old = std::exchange(slots_, std::vector<std::byte>((places + 1) * bytes));
  mask_ = places - 1;
  for (std::size_t place = 0; place <= places; ++place) std::memcpy(slot(place), vacant_slot_.data(), bytes);
  for (std::size_t at = 0; at < old.size(); at += bytes) {
    const std::uint64_t id = id_at(&old[at]);
    if (id != vacant || at + bytes == old.size()) std::memcpy(slot(place_of(id)), &old[at], bytes);
  }
}

void id_table::store(std::span<const std::byte> entries, bool replace) {
  const std::size_t bytes = entry_bytes();
  for (std::size_t at = 0; at < entries.size(); at += bytes) {
    if (2 * size_ > mask_) rebuild(2 * (mask_ + 1));
    if (const std::size_t ahead = at + lookahead * bytes; ahead < entries.size()) {
      __builtin_prefetch(slot(hash_of(id_at(&entries[ahead])) & mask_));
    }
    const std::size_t place = place_of(id_at(&entries[at]));
    const bool is_new = !occupied(place);
    if (is_new || replace) std::memcpy(slot(place), &entries[at], bytes);
    if (is_new) ++size_;
    if (place > mask_) has_last_id_ = true;
  }
}

void id_table::erase(std::span<const std::uint64_t> ids) {
  for (const std::uint64_t id : ids) {
    if (const std::size_t place = place_of(id); occupied(place)) vacate(place);
  }
  if (16 * size_ < mask_) rebuild(std::bit_ceil(4 * size_ + 2));
}

void id_table::vacate(std::size_t place) {
  if (place > mask_) {
    has_last_id_ = false;
  } else {
    // A probe must not meet a gap before its entry, so entries that probed past this one move up.
    for (std::size_t next = (place + 1) & mask_; occupied(next); next = (next + 1) & mask_) {
      const std::size_t probed = (next - hash_of(id_at(slot(next)))) & mask_;
      if (probed < ((next - place) & mask_)) continue;
      std::memcpy(slot(place), slot(next), entry_bytes());
      place = next;
    }
  }
  std::memcpy(slot(place), vacant_slot_.data(), entry_bytes());
  --size_;
}

void id_table::find(std::span<const std::uint64_t> ids, std::byte* records) const {
  with_item_size(record_bytes(), [&](auto bytes) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (i + lookahead < ids.size()) __builtin_prefetch(slot(hash_of(ids[i + lookahead]) & mask_));
      std::memcpy(records + i * bytes, slot(place_of(ids[i])) + id_bytes, bytes);
    }
  });
}

}  // namespace herald::detail
