#pragma once

#include <herald/detail/raw_inbox.hpp>

#include "base/buffer.hpp"
#include "base/envelope.hpp"
#include "mpi/rendezvous.hpp"

#include <span>
#include <vector>

namespace herald::detail {

/// Lays arrived envelopes out as an inbox, and lists where the data that is still to come must land.
class unpacker {
 public:
  void place(std::span<const envelope> arrived, std::size_t element_size, std::size_t alignment,
             raw_inbox& out, rendezvous& long_data);

  /// Envelopes that ascend by sender, in the order of `senders` instead.
  std::span<const envelope> rearrange(std::span<const envelope> arrived, std::span<const int> senders);

  /// Once the data that came by rendezvous is here: opens the tables of lengths in it.
  void open_late_tables();

  void release() {
    landing_.release();
    large.clear();
  }

  receive_list large;  ///< Messages that tables announced.

 private:
  struct table {
    envelope item;
    std::size_t* ends;  // Where its messages' offsets go; the one before is already set.
    std::byte* place;
  };

  void open(const table& packed);

  std::size_t element_size_ = 1;
  std::vector<envelope> rearranged_;
  std::vector<table> late_;
  byte_buffer landing_;
};

}  // namespace herald::detail
