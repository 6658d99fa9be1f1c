#pragma once

#include <herald/algorithm.hpp>

#include "algorithms/classic.hpp"

#include <string_view>

namespace herald::detail {

enum class family {
  classic,    ///< Runs on MPI alone, and does every step of a collective itself.
  node,       ///< Uses shared memory, and finds the senders at no cost beyond the agreement.
  automatic,  ///< The same, and may skip the discovery where senders are known.
};

struct table_row {
  std::string_view name;
  classic_maker* make = nullptr;     ///< Null unless it is classic.
  std::string_view parameters = {};  ///< All or none are given.
  int least = 0;                     ///< Of each parameter.
  detail::family family = family::classic;
};

/// Throws `herald::error` unless the table has this algorithm, with these parameters.
const table_row& row_for(const algorithm& choice);

}  // namespace herald::detail
