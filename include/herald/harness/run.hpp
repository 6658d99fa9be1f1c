#pragma once

#include <herald/detail/export.h>
#include <herald/harness/contender.hpp>
#include <herald/harness/pattern.hpp>
#include <herald/harness/results.hpp>
#include <herald/harness/timing.hpp>

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace herald::harness {

/// The same on every rank. A case is one pattern with one call.
struct plan {
  std::vector<pattern> patterns;
  std::vector<call> calls;
  std::uint64_t seed = 1;
  std::uint64_t rounds = 13;  ///< Checked calls of each contender in each case.
  double soak_seconds = 0;    ///< Further rounds follow until the whole run has taken this long.
  int delay_us = 0;           ///< Ranks are late by up to this much, before calls and between their stages.
  std::optional<timing_plan> timing;  ///< Set: right contenders are timed, and large cases get fewer rounds.
  double timeout_seconds = 60;        ///< A call that takes longer ends the process with status 1. 0: never.
  std::string save_directory = ".";   ///< For each contender's first failure, shrunk. Empty: no shrinking.
  std::string program;                ///< The herald program, for the commands that reproduce failures.
  std::function<void(const std::string&)> on_progress;
  std::function<void(const case_results&)> on_case;
};

/// Every built-in pattern, with sizes either side of the usual thresholds, and late ranks.
HERALD_API plan check_plan();

/// The headline cases, timed.
HERALD_API plan compare_plan();

/// Compares each contender with the oracle in every case. Collective; every rank gets the same results.
HERALD_API std::vector<case_results> run(MPI_Comm comm, const contenders& all, const plan& chosen);

/// Mixes the setups, the plan's calls and three overlapping communicators in a seeded order, with no barrier.
/// The plan's patterns and timing play no part, and sizes stop at 64 KiB; `arguments` select the same run in
/// its `program`. Collective.
HERALD_API case_results run_interleaved(MPI_Comm comm, std::span<const herald_setup> setups,
                                        const plan& chosen, const std::string& arguments = {});

}  // namespace herald::harness
