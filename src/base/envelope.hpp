#pragma once

#include "base/bytes.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace herald::detail {

inline constexpr std::size_t most_messages = (std::size_t{1} << 30) - 1;

/// Describes all the messages that one rank sends to one other in a call. Algorithms deliver envelopes.
struct envelope {
  const std::byte* data = nullptr;  ///< Away from its sender, valid only if `eager`.
  std::size_t size = 0;             ///< Of `data`.
  std::size_t message_bytes = size;
  std::uint32_t messages = 1;
  int from = 0;
  int to = 0;
  int hop = 0;               ///< Where in the current group it goes next. This does not travel.
  bool eager = true;         ///< The data travels with the envelope. Otherwise it goes straight to `to`.
  bool has_lengths = false;  ///< The data is a table of lengths, then the messages that are not large.

  /// One message, which is all of `data`.
  bool is_single() const { return messages == 1 && !has_lengths; }
};

/// Envelopes as bytes: a header, then the data if it is eager. The usual header is one word:
///
///   | to: 22 bits | from: 22 | size: 18 | eager | 0 |
///
/// If the lowest bit is set, the word holds the number of messages, and three more words hold the rest.
namespace wire {

inline constexpr std::uint64_t long_bit = 1;
inline constexpr std::uint64_t eager_bit = 2;
inline constexpr std::uint64_t lengths_bit = 4;
inline constexpr int size_bits = 18;
inline constexpr int rank_bits = 22;
inline constexpr std::size_t long_header_bytes = 32;

inline bool has_short_header(const envelope& item) {
  return item.is_single() && item.size >> size_bits == 0 && (item.from | item.to) >> rank_bits == 0;
}

inline std::size_t size_of(const envelope& item) {
  return (has_short_header(item) ? sizeof(std::uint64_t) : long_header_bytes) + (item.eager ? item.size : 0);
}

/// Returns the end of what it wrote.
inline std::byte* write(std::byte* at, const envelope& item) {
  const std::uint64_t eager = item.eager ? eager_bit : 0;
  if (has_short_header(item)) {
    const std::uint64_t ranks = std::uint64_t(item.to) << rank_bits | std::uint64_t(item.from);
    at = store(at, (ranks << size_bits | item.size) << 2 | eager);
  } else {
    at = store(at,
               std::uint64_t{item.messages} << 32 | (item.has_lengths ? lengths_bit : 0) | eager | long_bit);
    at = store(store(store(store(at, item.from), item.to), item.size), item.message_bytes);
  }
  if (!item.eager) return at;
  copy_bytes(at, item.data, item.size);
  return at + item.size;
}

/// Appends envelopes that point into `bytes`.
inline void read(std::span<const std::byte> bytes, std::vector<envelope>& list) {
  for (const std::byte* at = bytes.data(); at != bytes.data() + bytes.size();) {
    const auto word = load<std::uint64_t>(at);
    envelope& item = list.emplace_back();
    item.eager = (word & eager_bit) != 0;
    if ((word & long_bit) == 0) {
      item.size = item.message_bytes = word >> 2 & ((1U << size_bits) - 1);
      item.from = static_cast<int>(word >> (2 + size_bits) & ((1U << rank_bits) - 1));
      item.to = static_cast<int>(word >> (2 + size_bits + rank_bits));
      item.data = at + sizeof word;
    } else {
      item.messages = static_cast<std::uint32_t>(word >> 32);
      item.has_lengths = (word & lengths_bit) != 0;
      item.from = load<int>(at + 8);
      item.to = load<int>(at + 12);
      item.size = load<std::size_t>(at + 16);
      item.message_bytes = load<std::size_t>(at + 24);
      item.data = at + long_header_bytes;
    }
    at = item.data + (item.eager ? item.size : 0);
  }
}

}  // namespace wire
}  // namespace herald::detail
