#pragma once

#include <herald/detail/raw_inbox.hpp>

#include "base/bytes.hpp"
#include "base/loans.hpp"
#include "base/parcel.hpp"

#include <span>
#include <vector>

namespace herald::detail {

/// Lays arrived parcels out as an inbox, and notes where the bytes that are still to come must land.
class unpacker {
 public:
  void place(std::span<const parcel> incoming, std::size_t element_size, std::size_t alignment,
             raw_inbox& out, loans* lender);

  /// Parcels that ascend by sender, in the order of `senders` instead.
  std::span<const parcel> rearrange(std::span<const parcel> incoming, std::span<const int> senders);

  /// Once `contents` have arrived: opens the tables among them.
  void open_late_tables();

  transfers contents;  ///< Of parcels that did not carry theirs.
  transfers large;     ///< Messages that tables announced.

 private:
  struct table {
    parcel item;
    std::size_t* ends;  // Where its messages' offsets go; the one before is already set.
    std::byte* place;
  };

  void open(const table& packed);

  std::size_t element_size_ = 1;
  std::vector<parcel> rearranged_;
  std::vector<table> late_;
  byte_buffer landing_;
};

}  // namespace herald::detail
