#pragma once

#include <herald/detail/bytes.hpp>

#include <cstddef>
#include <cstring>

namespace herald::detail {

inline constexpr std::size_t cache_line = 64;

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

/// Returns the end of what it wrote.
template <class T>
std::byte* store(std::byte* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

}  // namespace herald::detail
