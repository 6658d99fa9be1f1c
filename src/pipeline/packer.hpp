#pragma once

#include <herald/detail/call.hpp>

#include "algorithms/post.hpp"

#include <vector>

namespace herald::detail {

/// A message of this size is never copied into a parcel with others; it moves on its own.
inline constexpr std::size_t large_message = std::size_t{32} << 10;

/// Checks a call's input, and makes one parcel of the messages for each receiver.
class packer {
 public:
  void pack(const call& input, const channel& link, post& out);

  /// For a rank at fault: empty parcels, so that ranks which expect to hear from it do.
  void pack_empty(std::span<const int> receivers, const channel& link, post& out);

  /// Points the parcels at a copy of the values.
  void rebase(std::span<const std::byte> values, const std::byte* copy, post& out);

  std::vector<transfer<const std::byte>> large;

 private:
  struct entry {
    int receiver;
    std::uint32_t index;
  };

  void sort_entries(std::span<const int> receivers, int ranks);
  void pack_unsorted(const call& input, const channel& link, post& out);
  void pack_several(const call& input, std::span<const entry> run, int rank, post& out);

  std::vector<entry> order_;
  std::vector<std::uint32_t> starts_;
  byte_buffer staging_;
};

}  // namespace herald::detail
