#pragma once

#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>

namespace herald::detail {

template <class Range>
using value_of = std::remove_cvref_t<decltype(*std::data(std::declval<Range&>()))>;

/// A contiguous range whose elements may travel as bytes.
template <class Range>
concept contiguous_values = requires(Range& range) {
  std::data(range);
  std::size(range);
} && std::is_trivially_copyable_v<value_of<Range>>;

template <contiguous_values Range>
std::span<const std::byte> bytes_of(const Range& range) {
  return std::as_bytes(std::span{std::data(range), std::size(range)});
}

template <contiguous_values Range>
std::span<std::byte> writable_bytes_of(Range& range) {
  return std::as_writable_bytes(std::span{std::data(range), std::size(range)});
}

}  // namespace herald::detail
