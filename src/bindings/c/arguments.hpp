#pragma once

// Reads C's pointers and counts as spans, and notes what only C can get wrong. The library checks the rest.

#include <herald/c/notifier.h>

#include "bindings/c/status.hpp"
#include "bindings/untyped.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

struct herald_notifier {
  herald::notifier notifier;
  std::string description;
};

namespace herald::bindings {

inline notifier& notifier_of(herald_notifier* handle) { return required(handle, "the notifier").notifier; }

inline void require_item_size(std::size_t given, std::size_t needed) {
  if (given != needed)
    throw error{"herald: the item has " + std::to_string(given) + " bytes, not " + std::to_string(needed)};
}

/// The arguments of one collective call. A bad array reads as empty, and the first fault is kept.
class arguments {
 public:
  std::string_view fault() const { return fault_ != nullptr ? fault_ : std::string_view{}; }

  void check(bool holds, const char* complaint) {
    if (!holds && fault_ == nullptr) [[unlikely]]
      fault_ = complaint;
  }

  /// For a call that has no place for a fault.
  void refuse_if_bad(const notifier& n, detail::operation_name operation) const {
    if (fault_ != nullptr) refuse(n, operation, fault_);
  }

  template <class T>
  std::span<const T> array(const T* first, std::size_t count, const char* if_null) {
    check(first != nullptr || count == 0, if_null);
    check(count < PTRDIFF_MAX / sizeof(std::size_t), "count is too large");
    return fault_ == nullptr ? std::span{first, count} : std::span<const T>{};
  }

  template <class Void, class Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>>
  std::span<Byte> bytes(Void* first, std::size_t count, std::size_t element_size, const char* if_null) {
    std::ptrdiff_t size = 0;
    check(!__builtin_mul_overflow(count, element_size, &size), "the values' size overflows");
    check(first != nullptr || size == 0, if_null);
    return fault_ == nullptr ? std::span<Byte>(static_cast<Byte*>(first), size) : std::span<Byte>{};
  }

  /// One element for each of `count` messages.
  detail::call payload(std::span<const int> receivers, std::size_t count, const void* values,
                       std::size_t element_size) {
    return call_of(detail::call_kind::payload, receivers, count, values, element_size, {});
  }

  detail::call payloadv(std::span<const int> receivers, std::size_t count, const void* values,
                        std::size_t element_size, const std::size_t* offsets) {
    const auto listed = array(offsets, offsets != nullptr || count > 0 ? count + 1 : 0, "offsets is null");
    return call_of(detail::call_kind::payloadv, receivers, listed.empty() ? 0 : listed.back(), values,
                   element_size, listed);
  }

 private:
  // A faulty call keeps its receivers: under a trusted superset, only they would hear of the fault.
  detail::call call_of(detail::call_kind kind, std::span<const int> receivers, std::size_t elements,
                       const void* values, std::size_t element_size, std::span<const std::size_t> offsets) {
    check(element_size != 0, "element_size is 0");
    const std::span<const std::byte> all = bytes(values, elements, element_size, "values is null");
    const std::size_t size = fault_ == nullptr ? element_size : 1;
    return {.kind = kind,
            .receivers = receivers,
            .values = all,
            .element_size = size,
            .alignment = alignment_for(size),
            .width = kind == detail::call_kind::payload ? 1U : 0U,
            .offsets = offsets,
            .fault = fault()};
  }

  const char* fault_ = nullptr;
};

/// The text of a caller's refusal. An empty one would not count as a fault.
inline const char* cause_or_default(const char* cause) {
  return cause != nullptr && *cause != '\0' ? cause : "the caller refused its input";
}

}  // namespace herald::bindings
