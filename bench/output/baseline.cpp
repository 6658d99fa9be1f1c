#include "output/baseline.hpp"

#include <herald/error.hpp>
#include <herald/harness/ratios.hpp>

#include "output/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace herald::bench {
namespace {

using harness::case_results;
using harness::result;
using harness::timing;

// Later times over earlier ones.
struct change {
  double median = 1;
  double minimum = 1;
  bool is_steady = true;
};

change change_of(const timing& earlier, const timing& later) {
  constexpr double widest_interval = 1.5;
  const auto least = [](const timing& time) {
    return time.min_us < time.median_us ? time.min_us : time.median_us;
  };
  return {later.median_us / earlier.median_us, least(later) / least(earlier),
          !(later.high_us > widest_interval * later.low_us)};
}

// The geometric mean over those of `later` that are `wanted` and were timed in both runs.
template <class Wanted>
std::optional<change> common_change(std::span<const result> earlier, std::span<const result> later,
                                    const Wanted& wanted) {
  change product;
  int count = 0;
  for (const result& now : later) {
    const result* then = find_result(earlier, now.api, now.algorithm);
    if (!wanted(now) || !now.time || then == nullptr || !then->time || !(then->time->median_us > 0)) continue;
    const change one = change_of(*then->time, *now.time);
    product = {product.median * one.median, product.minimum * one.minimum,
               product.is_steady && one.is_steady};
    ++count;
  }
  if (count == 0) return std::nullopt;
  return change{std::pow(product.median, 1.0 / count), std::pow(product.minimum, 1.0 / count),
                product.is_steady};
}

// How the machine has changed for a contender like `own`. One that needs no messages lies between the two
// references, and gets the benefit of the doubt.
std::optional<change> machine_change(const case_results& earlier, const case_results& later,
                                     const result& own) {
  const auto by_reference = [&](std::string_view name) {
    return common_change(earlier.references, later.references,
                         [&](const result& each) { return each.api == own.api && each.algorithm == name; });
  };
  const std::optional sends = by_reference(harness::mpi_reference);
  if (!sends) {
    return common_change(earlier.results, later.results,
                         [&](const result& each) { return each.api == own.api && each.peer; });
  }
  const std::optional copy = by_reference(harness::memory_reference);
  if (!copy || (own.counted && own.counted->messages > 0)) return sends;
  return change{std::max(sends->median, copy->median), std::max(sends->minimum, copy->minimum),
                sends->is_steady && copy->is_steady};
}

std::string conditions_of(const run_results& run) {
  return fmt::format("{} ranks on {} node(s), {}{}{}", run.where.ranks, run.where.nodes, run.where.label,
                     run.method.empty() ? "" : ", with ", run.method);
}

}  // namespace

baseline::baseline(const std::string& path, double margin_percent, const run_results& later)
    : margin_percent_{margin_percent}, earlier_{read_results(path, "baseline")} {
  if (earlier_.where.label.empty()) earlier_.where.label = later.where.label;  // A file need not have one.
  if (conditions_of(earlier_) != conditions_of(later)) {
    throw error{fmt::format("the baseline {} was measured on {}, and this run has {}", path,
                            conditions_of(earlier_), conditions_of(later))};
  }
}

std::string baseline::slowdown(const case_results& one, const result& each) {
  if (each.peer || !each.time) return {};
  for (const case_results& earlier : earlier_.cases) {
    const result* then = find_result(earlier.results, each.api, each.algorithm);
    if (earlier.pattern != one.pattern || earlier.bytes != one.bytes || then == nullptr || !then->time)
      continue;
    has_judged_ = true;
    const std::optional measured = machine_change(earlier, one, *then);
    lacked_references_ |= !measured && earlier_.where.label != "simulated";
    const change machine = measured.value_or(change{});
    const change own = change_of(*then->time, *each.time);
    // Other work on the machine spoils medians, and a lucky batch a minimum. A real slowdown shows in both.
    double factor = own.minimum / machine.minimum;
    if (own.is_steady && machine.is_steady) factor = std::min(factor, own.median / machine.median);
    if (!(factor > 1 + margin_percent_ / 100)) return {};
    return fmt::format(
        "{:.3g}x as slow, more than {:g}% above the baseline: {:.3f} us against {:.3f} us{}", factor,
        margin_percent_, each.time->median_us, then->time->median_us,
        measured ? fmt::format(", while the reference took {:.2f}x as long", machine.median) : "");
  }
  return {};
}

}  // namespace herald::bench
