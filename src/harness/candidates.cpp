#include <herald/harness/candidates.hpp>

#include "harness/watchdog.hpp"
#include "harness/world.hpp"

#include <fmt/core.h>

namespace herald::harness {
namespace {

// A batch shows no progress until it ends, so it gets ten times as long as its calls should take.
batch under(watchdog& guard, const batch& timed, const std::string& activity, double seconds_a_call) {
  return [&guard, &timed, activity, seconds_a_call](std::size_t calls) mutable {
    guard.begin(activity);
    guard.enter_timed_calls(10 * seconds_a_call * static_cast<double>(calls));
    const double start = MPI_Wtime();
    const double seconds = timed(calls);
    seconds_a_call = (MPI_Wtime() - start) / static_cast<double>(calls);
    return seconds;
  };
}

}  // namespace

std::vector<result> verify_and_time(MPI_Comm comm, std::span<const candidate> candidates,
                                    const std::optional<timing_plan>& plan, const std::string& activity,
                                    double timeout_seconds) {
  watchdog guard{rank_in(comm), timeout_seconds};
  std::vector<result> results;
  std::vector<batch> batches;
  for (const candidate& one : candidates) {
    result& outcome = results.emplace_back(one.outcome);
    if (!outcome.skipped.empty()) continue;
    const std::string own_activity = fmt::format("{} on {}", outcome.algorithm, activity);
    guard.begin(own_activity);
    guard.enter_round(0);
    const double start = MPI_Wtime();
    const std::string wrong = one.verify();
    guard.leave_calls();
    outcome.failure = first_text(comm, wrong.empty() ? "" : fmt::format("rank {}: {}", rank_in(comm), wrong));
    if (outcome.ok()) batches.push_back(under(guard, one.timed, own_activity, MPI_Wtime() - start));
  }
  if (!plan) return results;

  const std::vector<timing> times = measure(comm, batches, *plan);
  auto time = times.begin();
  for (result& outcome : results) {
    if (outcome.ok() && outcome.skipped.empty()) outcome.time = *time++;
  }
  return results;
}

void watched(MPI_Comm comm, const std::string& activity, double timeout_seconds,
             const std::function<void()>& work) {
  watchdog guard{rank_in(comm), timeout_seconds};
  guard.begin(activity);
  work();
}

}  // namespace herald::harness
