#pragma once

#include <herald/detail/export.h>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace herald {
namespace detail {

/// Wider than trivially copyable: `std::pair` has an assignment of its own, but a copy of it is its bytes.
template <class T>
concept copies_as_bytes = std::is_trivially_copyable_v<T> ||
                          (std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>);

template <class T>
inline constexpr bool is_address =
    std::is_pointer_v<T> || std::is_reference_v<T> || std::is_member_function_pointer_v<T> ||
    requires { typename T::iterator_category; };
template <class Char, class Traits>
inline constexpr bool is_address<std::basic_string_view<Char, Traits>> = true;
template <class T, std::size_t Extent>
inline constexpr bool is_address<std::span<T, Extent>> = true;
template <class T>
inline constexpr bool is_address<std::initializer_list<T>> = true;
template <class T>
inline constexpr bool is_address<std::reference_wrapper<T>> = true;

}  // namespace detail

/// Whether a `T` means the same on another rank when only its bytes are sent. To vouch for a type:
///
///     template <> inline constexpr bool herald::is_sendable<Eigen::Vector3d> = true;
template <class T>
inline constexpr bool is_sendable = detail::copies_as_bytes<T> && !detail::is_address<T>;

namespace detail {
template <class... Parts>  // NOLINTNEXTLINE(misc-redundant-expression): parts may be of one type.
inline constexpr bool all_sendable = (is_sendable<std::remove_cv_t<Parts>> && ...);
}

template <class First, class Second>
inline constexpr bool is_sendable<std::pair<First, Second>> = detail::all_sendable<First, Second>;
template <class... Parts>
inline constexpr bool is_sendable<std::tuple<Parts...>> = detail::all_sendable<Parts...>;
template <class... Alternatives>
inline constexpr bool is_sendable<std::variant<Alternatives...>> = detail::all_sendable<Alternatives...>;
template <class T>
inline constexpr bool is_sendable<std::optional<T>> = detail::all_sendable<T>;
template <class T, std::size_t Length>
inline constexpr bool is_sendable<std::array<T, Length>> = detail::all_sendable<T>;
template <class T, std::size_t Length>
inline constexpr bool is_sendable<T[Length]> = detail::all_sendable<T>;

namespace detail {

/// Refuses a type that cannot travel. It is a class, and no constraint, so that the compiler prints one
/// message for each type in place of a list of overloads.
template <class T>
struct check_sendable : std::true_type {
  static_assert(all_sendable<T> || copies_as_bytes<T>,
                "herald sends bytes, and this type is not trivially copyable. Send it with herald::exchange "
                "(<herald/objects.hpp>), or set herald::is_sendable<T> to true if its bytes are all of it.");
  static_assert(all_sendable<T> || !copies_as_bytes<T>,
                "herald sends bytes, and this type holds an address (a pointer, view or iterator) that means "
                "nothing on another rank. Send the data itself, or set herald::is_sendable<T> to true.");
};

// Some calls wrap the user's type in an optional, and must not refuse it a second time.
template <class T>
  requires(!is_sendable<std::optional<T>> && !all_sendable<T>)
struct check_sendable<std::optional<T>> : check_sendable<T> {};

}  // namespace detail
}  // namespace herald
