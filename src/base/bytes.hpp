#pragma once

#include <herald/detail/bytes.hpp>

#include <boost/container/vector.hpp>

#include <cstddef>
#include <cstring>

namespace herald::detail {

/// Unlike std::vector, it can grow without clearing what is about to be overwritten.
using byte_buffer = boost::container::vector<std::byte>;

/// Adds `count` uninitialised bytes, and returns the first.
inline std::byte* extend(byte_buffer& buffer, std::size_t count) {
  const std::size_t old_size = buffer.size();
  buffer.resize(old_size + count, boost::container::default_init);
  return buffer.data() + old_size;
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

/// Scratch memory stays for the next call, unless a rare huge call would pin it for good.
inline constexpr std::size_t kept_scratch_bytes = std::size_t{64} << 20;

inline void trim(byte_buffer& buffer) {
  if (buffer.capacity() > kept_scratch_bytes) byte_buffer{}.swap(buffer);
}

}  // namespace herald::detail
