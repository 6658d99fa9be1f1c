#pragma once

// Moves grouped items to their owners and back, as one step of a schedule each.

#include "pipeline/schedule.hpp"

#include "base/grouping.hpp"

#include <cstddef>
#include <span>

namespace herald::detail {

/// The other end of a grouping: senders[i] sends items offsets[i] up to offsets[i + 1] of those that arrive.
struct arrivals {
  std::span<const int> senders;
  std::span<const std::size_t> offsets;
};

template <class Byte>
struct item_array {
  Byte* data = nullptr;
  item_layout layout;

  std::span<Byte> items(std::size_t first, std::size_t last) const {
    return {data + layout.start(first), layout.bytes(first, last)};
  }
};

/// Items of nobody stay behind.
void send_forward(schedule& steps, grouping& owners, const arrivals& from, item_array<const std::byte> items,
                  item_array<std::byte> arrived);

/// Items of nobody get zero bytes.
void send_back(schedule& steps, grouping& owners, const arrivals& from, item_array<const std::byte> answers,
               item_array<std::byte> back);

}  // namespace herald::detail
