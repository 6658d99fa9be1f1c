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
  const std::size_t old_slots = slots_.empty() ? 0 : mask_ + 2;
  const slot_memory old =
      std::exchange(slots_, slot_memory((places + 1) * entry_bytes(), boost::container::default_init));
  mask_ = places - 1;
  with_item_size(entry_bytes(), [&](auto bytes) {
    for (std::size_t place = 0; place <= places; ++place)
      std::memcpy(&slots_[place * bytes], vacant_slot_.data(), bytes);
    for (std::size_t i = 0; i < old_slots; ++i) {
      const std::uint64_t id = id_at(&old[i * bytes]);
      if (id != vacant || i + 1 == old_slots) std::memcpy(slot(place_of(id)), &old[i * bytes], bytes);
    }
  });
}

void id_table::shrink_if_sparse() {
  if (16 * size_ < mask_) rebuild(std::bit_ceil(4 * size_ + 2));
}

inline void id_table::prefetch(std::uint64_t id) const { __builtin_prefetch(slot(hash_of(id) & mask_)); }

void id_table::store(std::span<const std::byte> entries, bool replace) {
  const std::size_t count = entries.size() / entry_bytes();
  with_item_size(entry_bytes(), [&](auto bytes) {
    for (std::size_t i = 0; i < count; ++i) {
      if (i + lookahead < count) prefetch(id_at(&entries[(i + lookahead) * bytes]));
      const std::uint64_t id = id_at(&entries[i * bytes]);
      std::size_t place = place_of(id);
      const bool is_new = !occupied(place);
      if (is_new && 2 * size_ > mask_) [[unlikely]] {
        rebuild(std::bit_ceil(2 * (size_ + count - i)));  // Once, in case all the rest are new too.
        place = place_of(id);
      }
      if (is_new || replace) std::memcpy(slot(place), &entries[i * bytes], bytes);
      size_ += is_new;
      if (place > mask_) has_last_id_ = true;
    }
  });
  shrink_if_sparse();
}

void id_table::erase(std::span<const std::uint64_t> ids) {
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i + lookahead < ids.size()) prefetch(ids[i + lookahead]);
    if (const std::size_t place = place_of(ids[i]); occupied(place)) vacate(place);
  }
  shrink_if_sparse();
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
      if (i + lookahead < ids.size()) prefetch(ids[i + lookahead]);
      std::memcpy(records + i * bytes, slot(place_of(ids[i])) + id_bytes, bytes);
    }
  });
}

}  // namespace herald::detail
