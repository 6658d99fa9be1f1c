#pragma once

// A typed message is a message header, then for each section a header, its values, and zeros up to a
// multiple of 16 bytes. Both headers take 16 bytes, so all values are aligned if the first message is.

#include <herald/detail/bytes.hpp>
#include <herald/sendable.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace herald {

/// Integers are known by width and sign, and any other type by its size.
enum class section_type : std::uint8_t {
  byte,
  character,
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64,
  string,
  structure
};

namespace detail {

inline constexpr std::size_t section_alignment = 16;

constexpr std::size_t padded_section(std::size_t bytes) { return round_up(bytes, section_alignment); }

struct message_header {
  static constexpr std::uint64_t expected_mark = 0x3173'646C'6172'6568;  // "heralds1"
  std::uint64_t mark = expected_mark;
  std::uint64_t bytes = 0;  // Reveals a message that was cut between two sections.
};

/// A section's type in the low byte, and its element size above.
using section_tag = std::uint32_t;

constexpr section_tag make_tag(section_type type, std::size_t element_size) {
  return static_cast<section_tag>(element_size << 8 | static_cast<std::size_t>(type));
}

struct section_header {
  section_tag tag;
  std::uint32_t check;
  std::uint64_t count;

  /// Changing any one byte of the tag or the count changes the check.
  static constexpr std::uint32_t check_of(section_tag tag, std::uint64_t count) {
    return ~(tag ^ static_cast<std::uint32_t>(count ^ count >> 32));
  }
};

static_assert(sizeof(message_header) == section_alignment && sizeof(section_header) == section_alignment);

template <class T>
constexpr section_type type_of() {
  using enum section_type;
  if (std::is_same_v<T, std::byte>) return byte;
  if (std::is_same_v<T, char>) return character;
  if (std::is_same_v<T, bool>) return boolean;
  if (std::is_same_v<T, float>) return float32;
  if (std::is_same_v<T, double>) return float64;
  if (std::is_integral_v<T> && sizeof(T) == 1) return std::is_signed_v<T> ? int8 : uint8;
  if (std::is_integral_v<T> && sizeof(T) == 2) return std::is_signed_v<T> ? int16 : uint16;
  if (std::is_integral_v<T> && sizeof(T) == 4) return std::is_signed_v<T> ? int32 : uint32;
  if (std::is_integral_v<T> && sizeof(T) == 8) return std::is_signed_v<T> ? int64 : uint64;
  return structure;
}

template <class T>
consteval section_tag tag_of() {
  static_assert(check_sendable<std::remove_cv_t<T>>::value);
  static_assert(alignof(T) <= section_alignment, "sections are aligned to 16 bytes, and T needs more");
  static_assert(sizeof(T) < std::size_t{1} << 24, "one element of a section must be smaller than 16 MiB");
  return make_tag(type_of<std::remove_cv_t<T>>(), sizeof(T));
}

inline constexpr section_tag string_tag = make_tag(section_type::string, 1);

}  // namespace detail
}  // namespace herald
