#pragma once

#include <boost/container/vector.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace herald::detail {

/// Unlike std::vector, it can grow without clearing what is about to be overwritten.
using byte_buffer = boost::container::vector<std::byte>;

/// Adds `count` uninitialised bytes, and returns the first.
inline std::byte* extend(byte_buffer& buffer, std::size_t count) {
  const std::size_t old_size = buffer.size();
  buffer.resize(old_size + count, boost::container::default_init);
  return buffer.data() + old_size;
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
  const auto ahead = (reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from)) % 4096;
  if (count > piece && ahead - 1 < 63) [[unlikely]] {
    copy_in_pieces(to, static_cast<const std::byte*>(from), count, piece);
  } else if (count != 0) {
    std::memcpy(to, from, count);
  }
}

inline void append(byte_buffer& buffer, const void* from, std::size_t count) {
  copy_bytes(extend(buffer, count), from, count);
}

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline bool contains(std::span<const std::byte> memory, const std::byte* address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory.data()) <
         memory.size();
}

constexpr std::size_t round_up(std::size_t count, std::size_t power_of_two) {
  return (count + power_of_two - 1) & ~(power_of_two - 1);
}

/// Scratch memory stays for the next call, unless a rare huge call would pin it for good.
inline constexpr std::size_t kept_scratch_bytes = std::size_t{64} << 20;

inline void trim(byte_buffer& buffer) {
  if (buffer.capacity() > kept_scratch_bytes) byte_buffer{}.swap(buffer);
}

/// Folds `value` into a hash that is the same on every rank.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 1;
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    word = word << 8 | static_cast<unsigned char>(text[i]);
    if (i % 8 == 7) hash = mix(hash, word);
  }
  return mix(hash + text.size(), word);
}

}  // namespace herald::detail
