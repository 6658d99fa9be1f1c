#pragma once

// The loop into which an accumulation's callable is inlined. Nothing else in a halo knows its type.

#include <herald/detail/raw_halo.hpp>

#include <array>
#include <cstring>
#include <new>
#include <utility>

namespace herald::detail {

template <class T, class Op>
void fold_entries(void* callable, const halo_entries& entries, const std::byte* values) {
  Op& op = *static_cast<Op*>(callable);
  T* const array = reinterpret_cast<T*>(entries.array);
  const auto [untyped, indices, count, width] = entries;
  const auto fold_one = [&op, array, values](std::size_t to, std::size_t from) {
    alignas(T) std::array<std::byte, sizeof(T)> value;
    std::memcpy(value.data(), values + from * sizeof(T), sizeof(T));
    const T& ghost = *std::launder(reinterpret_cast<const T*>(value.data()));
    const T result = static_cast<T>(op(std::as_const(array[to]), ghost));
    std::memcpy(static_cast<void*>(array + to), &result, sizeof(T));
  };
  if (indices == nullptr) {
    for (std::size_t i = 0; i < count * width; ++i) fold_one(i, i);
  } else if (width == 1) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) fold_one(indices[i], i);
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t k = 0; k < width; ++k) fold_one(indices[i] * width + k, i * width + k);
    }
  }
}

template <class Op>
halo_operation halo_operation_of(Op& op) {
  return {&op, [](void* from, void* place) { ::new (place) Op(std::move(*static_cast<Op*>(from))); },
          [](void* moved) noexcept { static_cast<Op*>(moved)->~Op(); }, sizeof(Op), alignof(Op)};
}

}  // namespace herald::detail
