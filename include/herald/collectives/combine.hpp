#pragma once

// The loops into which a reduction's callable is inlined. Nothing else in a reduction knows its type.

#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#if defined(__clang__)
#define HERALD_INDEPENDENT_ITERATIONS
#else
#define HERALD_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

namespace herald::detail {

template <class Op, class T>
concept operation_on = requires(Op& op, const T& value) { static_cast<T>(op(value, value)); };

/// Loops run in batches of this many elements, as g++ -O2 vectorises only those of known length.
constexpr std::size_t batch_length(std::size_t element_size) { return element_size <= 32 ? 32 : 1; }

/// A callable and its element-wise loop, without their types.
struct combiner {
  /// out[i] = op(left[i], right[i]), on aligned arrays. `out` may be either of the others.
  void (*loop)(void* op, const std::byte* left, const std::byte* right, std::byte* out,
               std::size_t bytes) noexcept;
  void* op;
  std::size_t alignment;
};

// An exception here would leave the other ranks waiting, so it ends the program instead.
template <class T, class Op>
void combine(void* callable, const std::byte* left, const std::byte* right, std::byte* out,
             std::size_t bytes) noexcept {
  Op& op = *static_cast<Op*>(callable);
  const auto combine_one = [&](std::size_t i) {
    const T& a = reinterpret_cast<const T*>(left)[i];
    const T& b = reinterpret_cast<const T*>(right)[i];
    if constexpr (std::is_copy_assignable_v<T>) {
      reinterpret_cast<T*>(out)[i] = static_cast<T>(op(a, b));
    } else {
      const T result = static_cast<T>(op(a, b));
      std::memcpy(out + i * sizeof(T), &result, sizeof(T));
    }
  };
  constexpr std::size_t batch = batch_length(sizeof(T));
  const std::size_t count = bytes / sizeof(T);
  std::size_t done = 0;
  for (; done + batch <= count; done += batch) {
    HERALD_INDEPENDENT_ITERATIONS
    for (std::size_t i = 0; i < batch; ++i) combine_one(done + i);
  }
  for (; done < count; ++done) combine_one(done);
}

template <class T, class Op>
combiner combiner_of(Op& op) {
  return {&combine<T, Op>, &op, alignof(T)};
}

/// Combines the totals of two parts of an array, of which either may be empty.
template <class T, class Op>
void combine_totals(void* callable, const std::byte* left, const std::byte* right, std::byte* out,
                    std::size_t /*bytes*/) noexcept {
  const auto& a = *reinterpret_cast<const std::optional<T>*>(left);
  const auto& b = *reinterpret_cast<const std::optional<T>*>(right);
  const std::optional<T> total = a && b ? static_cast<T>((*static_cast<Op*>(callable))(*a, *b)) : a ? a : b;
  std::memcpy(out, &total, sizeof total);  // NOLINT(bugprone-undefined-memory-manipulation): it is sendable.
}

template <class T, class Op>
combiner total_combiner_of(Op& op) {
  return {&combine_totals<T, Op>, &op, alignof(std::optional<T>)};
}

/// Combines `values` from left to right.
template <class T, class Op>
std::optional<T> total_of(std::span<const T> values, Op& op) noexcept {
  if (values.empty()) return std::nullopt;
  constexpr std::size_t batch = batch_length(sizeof(T));
  T total = values[0];
  const auto add = [&](std::size_t i) { total = static_cast<T>(op(std::as_const(total), values[i])); };
  std::size_t done = 1;
  for (; done + batch <= values.size(); done += batch) {
    for (std::size_t i = 0; i < batch; ++i) add(done + i);
  }
  for (; done < values.size(); ++done) add(done);
  return total;
}

/// Writes the running totals of `values`, which continue from `before`. `out` may be `values`.
template <class T, class Op>
void running_totals(const std::optional<T>& before, std::span<const T> values, T* out, Op& op) noexcept {
  if (values.empty()) return;
  T total = before ? static_cast<T>(op(*before, values[0])) : values[0];
  out[0] = total;
  for (std::size_t i = 1; i < values.size(); ++i) {
    total = static_cast<T>(op(std::as_const(total), values[i]));
    out[i] = total;
  }
}

}  // namespace herald::detail

#undef HERALD_INDEPENDENT_ITERATIONS
