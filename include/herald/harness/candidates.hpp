#pragma once

// For benchmarks that bring their own calls and their own check.

#include <herald/detail/export.h>
#include <herald/harness/results.hpp>
#include <herald/harness/timing.hpp>

#include <mpi.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace herald::harness {

struct candidate {
  result outcome;                       ///< Its names. One that is `skipped` is left alone.
  std::function<std::string()> verify;  ///< Collective: says what is wrong on this rank, if anything.
  batch timed;
};

/// Verifies each candidate, and times those that were right if there is a plan. Collective. A hang ends the
/// process as in `run`, and names the `activity`.
HERALD_API std::vector<result> verify_and_time(MPI_Comm comm, std::span<const candidate> candidates,
                                               const std::optional<timing_plan>& plan,
                                               const std::string& activity, double timeout_seconds);

/// Runs other collective work, such as making contenders, under that watchdog.
HERALD_API void watched(MPI_Comm comm, const std::string& activity, double timeout_seconds,
                        const std::function<void()>& work);

}  // namespace herald::harness
