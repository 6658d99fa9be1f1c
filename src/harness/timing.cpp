#include <herald/harness/timing.hpp>

#include "harness/world.hpp"

#include <algorithm>
#include <numeric>

namespace herald::harness {
namespace {

constexpr double microseconds = 1e6;

double run_together(MPI_Comm comm, const batch& contender, std::size_t calls) {
  MPI_Barrier(comm);
  return contender(calls);
}

std::size_t calls_per_batch(MPI_Comm comm, const batch& contender, const timing_plan& plan) {
  if (plan.calls != 0) return plan.calls;
  // The cap ends the search for a contender that takes no time at all.
  constexpr std::size_t most_calls = std::size_t{1} << 20;
  const std::size_t least = std::max<std::size_t>(plan.least_calls, 1);
  for (std::size_t calls = least; calls < most_calls; calls *= 4) {
    const double seconds = reduced(comm, run_together(comm, contender, calls), MPI_MAX);
    if (seconds < plan.batch_seconds / 4) continue;
    const double fitting = static_cast<double>(calls) * plan.batch_seconds / seconds;
    // The slowest rank is off by about one call at the ends of a batch, so a short one gets more time.
    const double enough = std::max(fitting, std::min(3 * fitting, 64.0));
    return std::max(static_cast<std::size_t>(enough) / least * least, least);
  }
  return most_calls;
}

double quantile(std::span<const double> sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (sorted[above] - sorted[below]) * (position - static_cast<double>(below));
}

timing summarise(MPI_Comm comm, std::vector<double> own, std::size_t calls) {
  const int repetitions = static_cast<int>(own.size());
  std::vector<double> slowest(own.size());
  MPI_Allreduce(own.data(), slowest.data(), repetitions, MPI_DOUBLE, MPI_MAX, comm);
  std::ranges::sort(slowest);
  std::ranges::sort(own);
  const double median = quantile(slowest, 0.5);
  const double own_median = quantile(own, 0.5);
  return {.median_us = median,
          .min_us = slowest.front(),
          .mean_us = std::accumulate(slowest.begin(), slowest.end(), 0.0) / repetitions,
          .max_us = slowest.back(),
          .spread = median > 0 ? (quantile(slowest, 0.75) - quantile(slowest, 0.25)) / median : 0,
          .rank_min_us = reduced(comm, own_median, MPI_MIN),
          .rank_mean_us = reduced(comm, own_median, MPI_SUM) / size_of(comm),
          .rank_max_us = reduced(comm, own_median, MPI_MAX),
          .repetitions = repetitions,
          .calls = calls};
}

}  // namespace

std::vector<timing> measure(MPI_Comm comm, std::span<const batch> contenders, const timing_plan& plan) {
  const std::size_t count = contenders.size();
  std::vector<std::size_t> calls;
  for (const batch& contender : contenders) {
    if (plan.warmup_calls != 0) run_together(comm, contender, plan.warmup_calls);
    calls.push_back(calls_per_batch(comm, contender, plan));
  }

  std::vector<std::vector<double>> samples(count);
  for (int repetition = 0; repetition < std::max(plan.repetitions, 1); ++repetition) {
    for (std::size_t i = 0; i < count; ++i) {
      const double seconds = run_together(comm, contenders[i], calls[i]);
      samples[i].push_back(seconds * microseconds / static_cast<double>(calls[i]));
    }
  }

  std::vector<timing> timings;
  timings.reserve(count);
  for (std::size_t i = 0; i < count; ++i) timings.push_back(summarise(comm, samples[i], calls[i]));
  return timings;
}

}  // namespace herald::harness
