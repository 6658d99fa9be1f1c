#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace herald::detail {

inline constexpr std::size_t page_bytes = 4096;

constexpr std::size_t round_up(std::size_t count, std::size_t power_of_two) {
  return (count + power_of_two - 1) & ~(power_of_two - 1);
}

/// Wraps round if `to` comes first. Unlike subtraction, it is defined for any two addresses.
inline std::size_t bytes_ahead(const void* from, const void* to) {
  return reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
}

inline bool contains(std::span<const std::byte> memory, const void* address) {
  return bytes_ahead(memory.data(), address) < memory.size();
}

inline bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  return !a.empty() && !b.empty() && (contains(a, b.data()) || contains(b, a.data()));
}

[[gnu::noinline]] inline void copy_in_pieces(std::byte* to, const std::byte* from, std::size_t count,
                                             std::size_t piece) {
  for (std::size_t at = 0; at < count; at += piece)
    std::memcpy(to + at, from + at, std::min(piece, count - at));
}

/// Like memcpy, but an empty range may be null.
inline void copy_bytes(std::byte* to, const void* from, std::size_t count) {
  // Above 2 KiB, glibc uses an instruction that AMD's Zen 3 runs 15 times slower if the target is just ahead
  // of the source within a page, as a block from malloc is of a page-aligned one.
  constexpr std::size_t piece = 2048;
  if (count > piece && bytes_ahead(from, to) % page_bytes - 1 < 63) [[unlikely]] {
    copy_in_pieces(to, static_cast<const std::byte*>(from), count, piece);
  } else if (count != 0) {
    std::memcpy(to, from, count);
  }
}

/// Copies `from` to `to`, which may overlap it, and returns the copy.
inline std::span<const std::byte> shift_bytes(std::span<const std::byte> from, std::byte* to) {
  const std::span<const std::byte> copy{to, from.size()};
  if (!overlap(from, copy)) {
    copy_bytes(to, from.data(), from.size());
  } else if (from.data() != to) {
    std::memmove(to, from.data(), from.size());
  }
  return copy;
}

}  // namespace herald::detail
