#pragma once

#include <herald/detail/raw_halo.hpp>

#include "base/stores.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace herald::detail {

/// The entries of an array that one neighbour's messages hold, in the order of the message.
///
/// Long runs of consecutive entries are copied as blocks. The others take 32 bits each, as offsets from a
/// base.
class index_list {
 public:
  index_list() = default;
  explicit index_list(std::span<const std::size_t> indices);
  index_list(std::size_t first, std::size_t count) : pieces_{{first, count, true}}, size_{count} {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  /// The first entry, if all are consecutive and ascending. Otherwise null.
  template <class Byte>
  Byte* as_block(Byte* array, std::size_t entry_bytes) const {
    return pieces_.size() == 1 && pieces_[0].is_run ? array + pieces_[0].base * entry_bytes : nullptr;
  }

  void gather(const std::byte* array, std::size_t entry_bytes, std::byte* packed, store_kind stores) const;
  void scatter(const std::byte* packed, std::size_t entry_bytes, std::byte* array) const;
  void fold(const std::byte* packed, const raw_halo_field& field, void* op) const;

 private:
  struct piece {
    std::size_t base;
    std::size_t count;
    bool is_run;
  };

  /// Calls `visit(piece's first byte in the array, offsets or null, count, its first byte in the message)`.
  template <class Visit>
  void for_each_piece(std::size_t entry_bytes, Visit visit) const;

  template <class Copy, class CopyRun>
  void gather_with(const std::byte* array, std::size_t entry_bytes, std::byte* packed, Copy copy,
                   CopyRun copy_run) const;

  std::vector<piece> pieces_;
  std::vector<std::uint32_t> offsets_;
  std::size_t size_ = 0;
};

}  // namespace herald::detail
