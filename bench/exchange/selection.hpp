#pragma once

// Turns the command line's words into cases and contenders. Every function is collective, and throws
// `herald::error` on every rank for a word that it does not know.

#include <herald/harness/harness.hpp>

#include "exchange/settings.hpp"

#include <optional>
#include <string>
#include <vector>

namespace herald::bench {

struct selected_cases {
  harness::plan plan;
  std::optional<harness::recording> recorded;  ///< Set if the plan's one pattern is its calls.
};

selected_cases select_cases(MPI_Comm comm, const exchange_settings& settings);
std::vector<harness::herald_setup> select_setups(const exchange_settings& settings);
harness::contenders select_contenders(MPI_Comm comm, const exchange_settings& settings,
                                      const selected_cases& cases);

/// Of the libraries behind the selected peers.
std::string peer_versions(const exchange_settings& settings);

/// The arguments that select this run's interleaved calls again. Empty if it has none.
std::string interleaved_arguments(const exchange_settings& settings);

}  // namespace herald::bench
