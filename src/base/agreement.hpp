#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace herald::detail {

/// The least k with count <= 2^k.
constexpr std::uint8_t magnitude(std::size_t count) {
  return static_cast<std::uint8_t>(count <= 1 ? 0 : std::bit_width(count - 1));
}

/// The eight bytes that all ranks merge in every call. They travel with the algorithm's own messages.
/// Merging is idempotent, so it does not matter by how many paths one rank hears of another.
struct alignas(8) agreement {
  enum flag : std::uint16_t {
    fault = 1,       ///< Some rank has bad input, or the signatures differ.
    rendezvous = 2,  ///< Some data does not travel with its envelope,
    on_node = 4,     ///< and some of that goes through shared memory.
    large = 8,       ///< Some envelope's messages include large ones, which travel on their own.
    vote = 16,       ///< Some rank voted yes.
    retry = 32,      ///< Within a node: this step failed, and the node takes a slower way.
    continued = 64,  ///< On one MPI message: its envelopes follow in another.
  };

  std::uint32_t signature = 0;  ///< A hash of all that must be the same on every rank.
  std::uint16_t flags = 0;
  std::uint8_t receivers = 0;  ///< Magnitude of the most receivers that a rank has.
  std::uint8_t size = 0;       ///< Magnitude of the most bytes from one rank to another.

  bool has(flag wanted) const { return (flags & wanted) != 0; }
  void set(flag raised) { flags |= raised; }
  void clear(flag lowered) { flags &= static_cast<std::uint16_t>(~lowered); }

  void merge(const agreement& other) {
    flags |= other.flags;
    if (signature != other.signature) set(fault);
    receivers = std::max(receivers, other.receivers);
    size = std::max(size, other.size);
  }
};

/// For a reduction that hears of each rank exactly once.
struct agreement_and_sum {
  agreement agreed;
  std::uint64_t sum = 0;

  void merge(const agreement_and_sum& other) {
    agreed.merge(other.agreed);
    sum += other.sum;
  }
};

}  // namespace herald::detail
