#pragma once

#include <herald/detail/raw_outbox.hpp>

#include <cstddef>
#include <cstring>

namespace herald::bindings {

/// Appends one item through a cursor that has room. A short one takes two moves, which may overlap, and no
/// call.
inline void copy_item(detail::raw_outbox::cursor& message, const void* item, std::size_t size) {
  std::byte* const place = message.advance(size);
  const auto in_two_moves = [&]<std::size_t bytes> {
    std::memcpy(place, item, bytes);
    std::memcpy(place + size - bytes, static_cast<const std::byte*>(item) + size - bytes, bytes);
  };
  if (size >= 8 && size <= 16) return in_two_moves.operator()<8>();
  if (size >= 4 && size < 8) return in_two_moves.operator()<4>();
  std::memcpy(place, item, size);
}

}  // namespace herald::bindings
