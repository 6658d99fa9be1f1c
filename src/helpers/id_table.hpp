#pragma once

#include <boost/container/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace herald::detail {

/// Spreads any set of ids evenly. The high bits choose an id's rank, and the low bits its slot there.
inline std::uint64_t hash_of(std::uint64_t id) {
  constexpr std::uint64_t odd = 0xD6E8FEB86659FD93;
  id = (id ^ (id >> 32)) * odd;
  id = (id ^ (id >> 32)) * odd;
  return id ^ (id >> 32);
}

/// One rank's part of a directory: a hash table from ids to records whose size is known only at run time.
///
/// Linear probing, at most half full. A slot is an id followed by its record. A vacant slot holds the
/// `missing` record, so a look-up copies from wherever its probe ends.
class id_table {
 public:
  explicit id_table(std::span<const std::byte> missing);

  std::size_t size() const { return size_; }
  std::size_t record_bytes() const { return entry_bytes() - sizeof(std::uint64_t); }
  std::size_t entry_bytes() const { return vacant_slot_.size(); }

  /// `entries` are laid out like slots.
  void store(std::span<const std::byte> entries, bool replace);
  void erase(std::span<const std::uint64_t> ids);
  void find(std::span<const std::uint64_t> ids, std::byte* records) const;

 private:
  using slot_memory = boost::container::vector<std::byte>;  // It can leave new elements unwritten.

  /// Marks a vacant slot. As a user's id, it has a slot of its own after the others.
  static constexpr std::uint64_t vacant = ~std::uint64_t{0};

  std::byte* slot(std::size_t place) { return slots_.data() + place * entry_bytes(); }
  const std::byte* slot(std::size_t place) const { return slots_.data() + place * entry_bytes(); }
  std::size_t place_of(std::uint64_t id) const;
  bool occupied(std::size_t place) const;
  void rebuild(std::size_t places);
  void shrink_if_sparse();
  void prefetch(std::uint64_t id) const;
  void vacate(std::size_t place);

  std::vector<std::byte> vacant_slot_;
  slot_memory slots_;
  std::size_t mask_ = 0;
  std::size_t size_ = 0;
  bool has_last_id_ = false;
};

}  // namespace herald::detail
