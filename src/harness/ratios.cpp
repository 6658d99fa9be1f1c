#include <herald/harness/ratios.hpp>

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace herald::harness {
namespace {

// Two copies of the same code differ by a few percent, through where their memory lies.
constexpr double least_difference = 1.05;
// Widths of an interval, as its top over its bottom.
constexpr double widest_tie = 1.5;
constexpr double widest_ranking = 4;

standing judge(const ratio& one) {
  const double width = one.high / one.low;
  if (width > widest_ranking) return standing::too_noisy;
  if (one.low > 1 && one.value > least_difference) return standing::faster;
  if (one.high < 1 && one.value < 1 / least_difference) return standing::slower;
  return width > widest_tie ? standing::too_noisy : standing::tie;
}

template <class Rival>
ratios speeds(std::span<const case_results> cases, std::string_view algorithm, const Rival& rival_in) {
  ratios all;
  for (const case_results& one : cases) {
    for (const result& own : one.results) {
      if (own.algorithm != algorithm || !own.time) continue;
      const result* rival = rival_in(one, own.api);
      if (rival != nullptr && rival->time)
        all.add(speed_over(*own.time, *rival->time), case_name(one, own.api));
    }
  }
  return all;
}

}  // namespace

std::string to_string(standing verdict) {
  return std::array{"faster", "tie", "slower", "too noisy"}[static_cast<int>(verdict)];
}

std::string ratio::text() const {
  if (verdict == standing::too_noisy) return fmt::format("too noisy ({:.2f} to {:.2f})", low, high);
  if (low == high) return fmt::format("{:.2f}x", value);
  return fmt::format("{:.2f}x ({:.2f} to {:.2f}{})", value, low, high,
                     verdict == standing::tie ? ", a tie" : "");
}

ratio speed_over(const timing& own, const timing& other) {
  if (&own == &other || !(own.median_us > 0 && other.median_us > 0)) return {};
  const auto or_median = [](double end, const timing& time) { return end > 0 ? end : time.median_us; };
  ratio found{other.median_us / own.median_us, or_median(other.low_us, other) / or_median(own.high_us, own),
              or_median(other.high_us, other) / or_median(own.low_us, own)};
  found.verdict = judge(found);

  // Other work on the machine can hit most batches of one contender, and leave its best one alone.
  const double at_best = or_median(other.min_us, other) / or_median(own.min_us, own);
  if ((found.value > widest_tie && at_best < 1) || (found.value < 1 / widest_tie && at_best > 1)) {
    found = {found.value, std::min(found.low, at_best), std::max(found.high, at_best), standing::too_noisy};
  }
  return found;
}

void ratios::add(const ratio& one, const std::string& where) {
  const bool is_noisy = one.verdict == standing::too_noisy;
  log_sum& sum = is_noisy ? noisy_ : clear_;
  sum = {sum.count + 1, sum.value + std::log(one.value), sum.low + std::log(one.low),
         sum.high + std::log(one.high)};
  if (is_noisy || (clear_.count > 1 && worst_ <= one.value)) return;
  worst_ = one.value;
  worst_case_ = where;
}

ratio ratios::geometric_mean() const {
  const bool is_noisy = 2 * noisy_.count >= clear_.count;
  const log_sum left_in = is_noisy ? noisy_ : log_sum{};
  const auto mean_of = [&](double log_sum::* part) {
    return std::exp((clear_.*part + left_in.*part) / (clear_.count + left_in.count));
  };
  ratio mean{mean_of(&log_sum::value), mean_of(&log_sum::low), mean_of(&log_sum::high)};
  mean.verdict = is_noisy ? standing::too_noisy : judge(mean);
  return mean;
}

std::string ratios::summary() const {
  const ratio mean = geometric_mean();
  if (mean.verdict == standing::too_noisy) {
    return fmt::format("too noisy to tell: {:.2f}x to {:.2f}x (geometric mean of {})", mean.low, mean.high,
                       clear_.count + noisy_.count);
  }
  std::string text = fmt::format("{:.2f}x as fast (geometric mean of {}), worst {:.2f}x ({})", mean.value,
                                 clear_.count, worst_, worst_case_);
  if (mean.low != mean.high) text += fmt::format("; interval {:.2f} to {:.2f}", mean.low, mean.high);
  if (mean.verdict == standing::tie) text += "; a tie";
  return noisy_.count == 0 ? text : fmt::format("{}; {} more too noisy", text, noisy_.count);
}

ratios speeds_over(std::span<const case_results> cases, std::string_view algorithm, std::string_view rival) {
  return speeds(cases, algorithm, [&](const case_results& one, std::string_view api) {
    return find_result(one.results, api, rival);
  });
}

ratios speeds_over_fastest(std::span<const case_results> cases, std::string_view algorithm, bool peer) {
  return speeds(cases, algorithm,
                [&](const case_results& one, std::string_view api) { return fastest(one, api, peer); });
}

}  // namespace herald::harness
