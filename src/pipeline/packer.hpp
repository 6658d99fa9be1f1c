#pragma once

#include <herald/detail/call.hpp>

#include "algorithms/exchange.hpp"
#include "base/buffer.hpp"
#include "base/grouping.hpp"

namespace herald::detail {

/// A message of this size is never copied together with others; it travels on its own.
inline constexpr std::size_t large_message = std::size_t{32} << 10;

/// What reaches an envelope's receiver apart from the envelope.
inline std::size_t bytes_by_rendezvous(const envelope& item) {
  const std::size_t lengths = item.has_lengths ? item.messages * sizeof(std::size_t) : 0;
  return lengths + item.message_bytes - (item.eager ? item.size : 0);
}

/// Checks a call's input, and makes one envelope for each receiver.
class packer {
 public:
  /// True if it has used scratch memory, which `release` gives up.
  bool pack(const call& input, int ranks, exchange& x);
  void release();

 private:
  void pack_empty(std::span<const int> receivers, int ranks, exchange& x);
  void pack_unsorted(const call& input, int ranks, exchange& x);
  void pack_several(const call& input, int receiver, std::span<const std::size_t> entries, exchange& x);

  grouping by_receiver_;
  buffer<std::size_t> entries_;
  byte_buffer staging_;
};

}  // namespace herald::detail
