#include "output/baseline.hpp"

#include <herald/error.hpp>
#include <herald/harness/ratios.hpp>

#include "output/formats.hpp"

#include <fmt/core.h>

namespace herald::bench {
namespace {

std::string key_of(const harness::case_results& one, const harness::result& each) {
  return fmt::format("{} on {}", each.algorithm, case_name(one, each.api));
}

std::string conditions_of(const run_results& run) {
  return fmt::format("{} ranks on {} node(s), {}{}{}", run.where.ranks, run.where.nodes, run.where.label,
                     run.method.empty() ? "" : ", with ", run.method);
}

}  // namespace

baseline::baseline(const std::string& path, double margin_percent, const run_results& later)
    : margin_percent_{margin_percent} {
  run_results earlier = read_results(path, "baseline");
  if (earlier.where.label.empty()) earlier.where.label = later.where.label;  // A file need not have one.
  if (conditions_of(earlier) != conditions_of(later)) {
    throw error{fmt::format("the baseline {} was measured on {}, and this run has {}", path,
                            conditions_of(earlier), conditions_of(later))};
  }
  for (const harness::case_results& one : earlier.cases) {
    for (const harness::result& each : one.results) {
      if (each.time) median_us_[key_of(one, each)] = each.time->median_us;
    }
  }
}

void baseline::judge(harness::case_results& one) {
  for (harness::result& each : one.results) {
    const auto earlier = median_us_.find(key_of(one, each));
    if (each.peer || !each.time || earlier == median_us_.end()) continue;
    has_judged_ = true;
    if (each.ok() && each.time->median_us > earlier->second * (1 + margin_percent_ / 100)) {
      each.failure = fmt::format("took {:.3f} us, more than {:g}% above the baseline's {:.3f} us",
                                 each.time->median_us, margin_percent_, earlier->second);
    }
  }
}

}  // namespace herald::bench
