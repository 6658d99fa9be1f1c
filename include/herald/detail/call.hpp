#pragma once

#include <herald/detail/collective_arguments.hpp>
#include <herald/detail/raw_inbox.hpp>
#include <herald/detail/values.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace herald::detail {

enum class call_kind { notify, payload, payloadv };

/// One rank's input to one exchange, without its type.
struct call {
  call_kind kind = call_kind::notify;
  std::span<const int> receivers{};
  std::span<const std::byte> values{};
  std::size_t element_size = 1;
  std::size_t alignment = 1;
  std::size_t width = 0;                   ///< payload: elements in each message.
  std::span<const std::size_t> offsets{};  ///< payloadv: in elements.
  std::string_view fault{};                ///< Bad input that a layer above found: throws on every rank.
  /// Set on all ranks or none: exactly the ranks that send here, each once. Skips discovery, and the
  /// messages come out in this order of senders.
  const std::span<const int>* known_senders = nullptr;
  /// Set by a collective: what the ranks compare instead of the element size and width.
  const collective_arguments* arguments = nullptr;
  bool single_copy = false;  ///< The values were not just written, so the kernel may as well copy them.
  bool vote = false;         ///< With `arguments`: see `result::any_vote`.
  /// A blocking payloadv may give each message its own memory, in place of `offsets`. Pieces that may alias
  /// the result lie in `values`.
  std::span<const std::span<const std::byte>> pieces{};
};

/// Where a call puts its result: notify fills `senders`, the payload calls `messages`.
struct result {
  std::vector<int>* senders = nullptr;
  raw_inbox* messages = nullptr;
  bool* any_vote = nullptr;  ///< Set to whether any rank voted true.
};

template <contiguous_values Values>
call payload_call(std::span<const int> receivers, const Values& values, std::size_t width) {
  using T = value_of<Values>;
  return {call_kind::payload, receivers, bytes_of(values), sizeof(T), alignof(T), width};
}

template <contiguous_values Values>
call payloadv_call(std::span<const int> receivers, const Values& values,
                   std::span<const std::size_t> offsets) {
  using T = value_of<Values>;
  return {call_kind::payloadv, receivers, bytes_of(values), sizeof(T), alignof(T), 0, offsets};
}

}  // namespace herald::detail
