#pragma once

#include <herald/detail/values.hpp>

#include <array>
#include <cstddef>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

namespace herald::detail {

/// Where a layer puts an array, without its type: a vector that it may resize, or memory of a fixed size.
struct output {
  std::span<std::byte> memory;
  void* vector = nullptr;
  std::span<std::byte> (*resize)(void* vector, std::size_t elements) = nullptr;
};

template <class Range, class T>
concept output_of_type = contiguous_values<Range> && std::is_same_v<value_of<Range>, T>;

template <contiguous_values Range>
output output_of(Range& range) {
  return {writable_bytes_of(range)};
}

template <class T, class Allocator>
output output_of(std::vector<T, Allocator>& vector) {
  const auto resize = [](void* untyped, std::size_t elements) {
    auto& typed = *static_cast<std::vector<T, Allocator>*>(untyped);
    if constexpr (std::is_default_constructible_v<T>) {
      typed.resize(elements);
    } else {
      alignas(T) std::array<std::byte, sizeof(T)> zeros{};
      typed.resize(elements, *std::launder(reinterpret_cast<const T*>(zeros.data())));
    }
    return writable_bytes_of(typed);
  };
  return {writable_bytes_of(vector), &vector, resize};
}

}  // namespace herald::detail
