#include <herald/harness/timing.hpp>

#include "harness/random.hpp"
#include "harness/world.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace herald::harness {
namespace {

constexpr double microseconds = 1e6;

double quantile(std::span<const double> sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (sorted[above] - sorted[below]) * (position - static_cast<double>(below));
}

// How many samples lie beyond each end of the median's interval: as many as a coin allows in 5% of trials.
std::size_t outside_interval(std::size_t samples) {
  const auto n = static_cast<double>(samples);
  double log_chance = -n * std::log(2.0);
  double tail = std::exp(log_chance);
  for (std::size_t outside = 0;; ++outside) {
    const auto k = static_cast<double>(outside);
    log_chance += std::log((n - k) / (k + 1));
    tail += std::exp(log_chance);
    if (tail > 0.05) return outside;
  }
}

// One contender's batches.
struct series {
  const batch* run;
  std::size_t calls;
  double best_seconds = std::numeric_limits<double>::infinity();  // For one call.
  std::vector<double> own_us{};
  std::vector<double> slowest_us{};

  void add_batch(MPI_Comm comm) {
    MPI_Barrier(comm);
    const double own = (*run)(calls) / static_cast<double>(calls);
    const double slowest = reduced(comm, own, MPI_MAX);
    own_us.push_back(own * microseconds);
    slowest_us.push_back(slowest * microseconds);
    best_seconds = std::min(best_seconds, slowest);
  }

  void start_again(std::size_t new_calls) {
    calls = new_calls;
    own_us.clear();
    slowest_us.clear();
  }

  timing over_repetitions() const {
    std::vector<double> sorted = slowest_us;
    std::ranges::sort(sorted);
    const double median = quantile(sorted, 0.5);
    const std::size_t outside = outside_interval(sorted.size());
    return {
        .median_us = median,
        .min_us = sorted.front(),
        .mean_us = std::accumulate(sorted.begin(), sorted.end(), 0.0) / static_cast<double>(sorted.size()),
        .max_us = sorted.back(),
        .spread = median > 0 ? (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / median : 0,
        .repetitions = static_cast<int>(sorted.size()),
        .calls = calls,
        .low_us = sorted[outside],
        .high_us = sorted[sorted.size() - 1 - outside]};
  }

  timing summary(MPI_Comm comm) {
    timing time = over_repetitions();
    std::ranges::sort(own_us);
    const double own_median = quantile(own_us, 0.5);
    time.rank_min_us = reduced(comm, own_median, MPI_MIN);
    time.rank_mean_us = reduced(comm, own_median, MPI_SUM) / size_of(comm);
    time.rank_max_us = reduced(comm, own_median, MPI_MAX);
    return time;
  }
};

// Batches of one length are equally likely to be interrupted. Their calls follow from each contender's best
// time so far, which other work on the machine cannot spoil as it can a single trial.
class batch_sizes {
 public:
  explicit batch_sizes(const timing_plan& plan)
      : least_{std::max<std::size_t>(plan.least_calls, 1)}, seconds_{plan.batch_seconds} {}

  std::size_t least() const { return least_; }

  void probe(MPI_Comm comm, series& one) const {
    constexpr std::size_t fastest_growth = 16;
    for (one.add_batch(comm); fitting(one, seconds_) > 4 * one.calls; one.add_batch(comm)) {
      one.calls = std::min(fitting(one, seconds_ / 2), one.calls * fastest_growth);
    }
  }

  // The slowest rank is off by about one call at the ends of a batch, so slow calls lengthen all batches.
  void fit(std::span<series> all) {
    constexpr double enough_calls = 32;
    double slowest = 0;
    for (const series& one : all) slowest = std::max(slowest, one.best_seconds);
    common_seconds_ = std::clamp(enough_calls * slowest, seconds_, 2 * seconds_);
    for (series& one : all) one.start_again(fitting(one, common_seconds_));
  }

  bool is_short(const series& one) const { return fitting(one, common_seconds_) > 2 * one.calls; }

 private:
  std::size_t fitting(const series& one, double seconds) const {
    // The cap ends the search for a contender that takes no time at all.
    constexpr double most_calls = 1 << 20;
    const double calls = std::min(seconds / std::max(one.best_seconds, 1e-12), most_calls);
    return std::max<std::size_t>(std::llround(calls / static_cast<double>(least_)), 1) * least_;
  }

  std::size_t least_;
  double seconds_;
  double common_seconds_ = 0;
};

// Whether more repetitions could change the order among the faster half.
bool is_noisy(std::span<const series> all) {
  constexpr double widest_interval = 1.2;
  std::vector<timing> times;
  for (const series& one : all) times.push_back(one.over_repetitions());
  std::ranges::sort(times, {}, &timing::min_us);
  times.resize(std::max(times.size() / 2, std::min<std::size_t>(times.size(), 3)));
  return std::ranges::any_of(times,
                             [](const timing& time) { return time.high_us > widest_interval * time.low_us; });
}

bool needs_repetition(std::span<const series> all, int done, const timing_plan& plan) {
  // The fewest that give an interval are enough for a long replay.
  constexpr int fewest = 5;
  constexpr double long_case_us = 20 * microseconds;
  double spent_us = 0;
  for (const series& one : all)
    spent_us += one.best_seconds * microseconds * static_cast<double>(one.calls) * done;
  if (plan.most_repetitions != 0 && done >= fewest && spent_us > long_case_us) return false;
  return done < std::max(plan.repetitions, 1) || (done < plan.most_repetitions && is_noisy(all));
}

}  // namespace

std::vector<timing> measure(MPI_Comm comm, std::span<const batch> contenders, const timing_plan& plan) {
  batch_sizes sizes{plan};
  const bool adapts = plan.calls == 0 && plan.batch_seconds > 0;
  std::vector<series> all;
  for (const batch& contender : contenders) {
    if (plan.warmup_calls != 0) series{&contender, plan.warmup_calls}.add_batch(comm);
    all.push_back({&contender, plan.calls != 0 ? plan.calls : sizes.least()});
    if (adapts) sizes.probe(comm, all.back());
  }
  if (adapts) sizes.fit(all);

  std::vector<series*> order(all.size());
  std::iota(order.begin(), order.end(), all.data());
  random_stream random{for_interleaving};
  int refits_left = adapts ? 2 : 0;
  for (int done = 0; needs_repetition(all, done, plan);) {
    for (series* one : order) one->add_batch(comm);
    // In a fixed order, a contender would always inherit the same one's caches and place on the cores.
    for (std::size_t i = order.size(); i > 1 && order.size() > 2; --i)
      std::swap(order[i - 1], order[random.below(i)]);
    ++done;
    if (refits_left == 0 || std::ranges::none_of(all, [&](const series& one) { return sizes.is_short(one); }))
      continue;
    sizes.fit(all);
    --refits_left;
    done = 0;
  }

  std::vector<timing> timings;
  timings.reserve(all.size());
  for (series& one : all) timings.push_back(one.summary(comm));
  return timings;
}

}  // namespace herald::harness
