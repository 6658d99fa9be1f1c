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
  void read_payload(detail::call& input, std::size_t count, const void* values, std::size_t element_size) {
    read_values(input, count, values, element_size);
    input.kind = detail::call_kind::payload;
    input.width = 1;
  }

  void read_payloadv(detail::call& input, std::size_t count, const void* values, std::size_t element_size,
                     const std::size_t* offsets) {
    if (offsets != nullptr || count > 0) input.offsets = array(offsets, count + 1, "offsets is null");
    read_values(input, input.offsets.empty() ? 0 : input.offsets.back(), values, element_size);
    input.kind = detail::call_kind::payloadv;
  }

 private:
  void read_values(detail::call& input, std::size_t count, const void* values, std::size_t element_size) {
    check(element_size != 0, "element_size is 0");
    input.values = bytes(values, count, element_size, "values is null");
    if (fault_ != nullptr) return;
    input.element_size = element_size;
    input.alignment = alignment_for(element_size);
  }

  const char* fault_ = nullptr;
};

/// The text of a caller's refusal. An empty one would not count as a fault.
inline const char* cause_or_default(const char* cause) {
  return cause != nullptr && *cause != '\0' ? cause : "the caller refused its input";
}

}  // namespace herald::bindings
