#pragma once

// A halo's accumulations for a type and an operation that are chosen at run time.

#include <herald/c/halo.h>
#include <herald/detail/halo_fold.hpp>

#include <cmath>
#include <complex>
#include <cstdint>
#include <type_traits>

namespace herald::bindings {

struct arithmetic {
  std::size_t element_size = 1;
  detail::halo_fold fold = nullptr;  ///< Null if there is no such type, or it has no such operation.
};

template <herald_op op>
struct operation {
  template <class T>
  T operator()(T owned, T ghost) const {
    // Small unsigned integers would be promoted to int, whose overflow is undefined.
    using wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    if constexpr (op == HERALD_SUM) {
      return static_cast<T>(wide(owned) + ghost);
    } else if constexpr (op == HERALD_PRODUCT) {
      return static_cast<T>(wide(owned) * ghost);
    } else {
      const bool owned_stays = op == HERALD_MIN ? owned <= ghost : owned >= ghost;
      return owned_stays || std::isnan(owned) ? owned : ghost;
    }
  }
};

template <class T, herald_op op>
void fold_with(void* /*no state*/, const detail::halo_entries& entries, const std::byte* values) {
  operation<op> stateless;
  detail::fold_entries<T, operation<op>>(&stateless, entries, values);
}

/// Signed integers add and multiply as `Wrapping` ones do.
template <class T, class Wrapping = T>
arithmetic arithmetic_on(int op) {
  if (op == HERALD_SUM) return {sizeof(T), fold_with<Wrapping, HERALD_SUM>};
  if (op == HERALD_PRODUCT) return {sizeof(T), fold_with<Wrapping, HERALD_PRODUCT>};
  if constexpr (std::is_arithmetic_v<T>) {
    if (op == HERALD_MIN) return {sizeof(T), fold_with<T, HERALD_MIN>};
    if (op == HERALD_MAX) return {sizeof(T), fold_with<T, HERALD_MAX>};
  }
  return {sizeof(T)};
}

/// Takes a `herald_type` and a `herald_op` as integers, since they may be neither.
inline arithmetic arithmetic_for(int type, int op) {
  switch (type) {
    case HERALD_INT8:
      return arithmetic_on<std::int8_t, std::uint8_t>(op);
    case HERALD_INT16:
      return arithmetic_on<std::int16_t, std::uint16_t>(op);
    case HERALD_INT32:
      return arithmetic_on<std::int32_t, std::uint32_t>(op);
    case HERALD_INT64:
      return arithmetic_on<std::int64_t, std::uint64_t>(op);
    case HERALD_UINT8:
      return arithmetic_on<std::uint8_t>(op);
    case HERALD_UINT16:
      return arithmetic_on<std::uint16_t>(op);
    case HERALD_UINT32:
      return arithmetic_on<std::uint32_t>(op);
    case HERALD_UINT64:
      return arithmetic_on<std::uint64_t>(op);
    case HERALD_FLOAT:
      return arithmetic_on<float>(op);
    case HERALD_DOUBLE:
      return arithmetic_on<double>(op);
    case HERALD_FLOAT_COMPLEX:
      return arithmetic_on<std::complex<float>>(op);
    case HERALD_DOUBLE_COMPLEX:
      return arithmetic_on<std::complex<double>>(op);
    default:
      return {};
  }
}

}  // namespace herald::bindings
