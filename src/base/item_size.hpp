#pragma once

#include <cstddef>
#include <type_traits>

namespace herald::detail {

/// Calls `loop(bytes)`, with a compile-time constant for common sizes: memcpy is then a move or two, not a
/// call.
template <class Loop>
void with_item_size(std::size_t bytes, Loop loop) {
  switch (bytes) {
    case 1:
      return loop(std::integral_constant<std::size_t, 1>{});
    case 2:
      return loop(std::integral_constant<std::size_t, 2>{});
    case 4:
      return loop(std::integral_constant<std::size_t, 4>{});
    case 8:
      return loop(std::integral_constant<std::size_t, 8>{});
    case 12:
      return loop(std::integral_constant<std::size_t, 12>{});
    case 16:
      return loop(std::integral_constant<std::size_t, 16>{});
    case 24:
      return loop(std::integral_constant<std::size_t, 24>{});
    case 32:
      return loop(std::integral_constant<std::size_t, 32>{});
    default:
      return loop(bytes);
  }
}

}  // namespace herald::detail
