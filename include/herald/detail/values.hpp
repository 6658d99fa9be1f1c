#pragma once

#include <herald/sendable.hpp>

#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>

namespace herald::detail {

template <class Range>
using value_of = std::remove_cvref_t<decltype(*std::data(std::declval<Range&>()))>;

/// A contiguous range. Whether its elements can travel is checked when its bytes are taken.
template <class Range>
concept contiguous_values = requires(Range& range) {
  std::data(range);
  std::size(range);
};

template <contiguous_values Range>
std::span<const std::byte> bytes_of(const Range& range) {
  static_assert(check_sendable<value_of<Range>>::value);
  return std::as_bytes(std::span{std::data(range), std::size(range)});
}

template <contiguous_values Range>
std::span<std::byte> writable_bytes_of(Range& range) {
  static_assert(check_sendable<value_of<Range>>::value);
  return std::as_writable_bytes(std::span{std::data(range), std::size(range)});
}

}  // namespace herald::detail
