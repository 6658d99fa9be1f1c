#include <herald/harness/contender.hpp>
#include <herald/harness/ratios.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace herald::harness {
namespace {

// Among those that were timed most often, the one with the least geometric mean. Empty if there is none.
std::string overall_fastest(std::span<const case_results> cases, bool peer) {
  std::map<std::string, std::pair<int, double>> scores;
  for (const case_results& one : cases) {
    for (const result& each : one.results) {
      if (each.peer != peer || !each.time || each.algorithm == trusted_superset_name) continue;
      auto& [count, speed] = scores[each.algorithm];
      ++count;
      speed -= std::log(std::max(each.time->median_us, 1e-9));
    }
  }
  if (scores.empty()) return {};
  return std::ranges::max_element(scores, {}, [](const auto& entry) { return entry.second; })->first;
}

double total_us(const case_results& one, const std::string& algorithm) {
  const auto timed = std::ranges::find_if(
      one.results, [&](const result& each) { return each.algorithm == algorithm && each.time; });
  return timed->time->median_us * static_cast<double>(one.replay->rounds);
}

// Only a replay tells how many calls an application makes.
std::string comparison(std::span<const case_results> cases, const std::string& winner,
                       const std::string& rival) {
  const ratios speeds = speeds_over(cases, winner, rival);
  if (speeds.empty()) return {};
  const ratio mean = speeds.geometric_mean();
  std::string text = fmt::format("  speed over {}: {}", rival, mean.text());
  if (cases.size() == 1 && cases[0].replay &&
      (mean.verdict == standing::faster || mean.verdict == standing::slower)) {
    const double before = total_us(cases[0], rival);
    const double saved = before - total_us(cases[0], winner);
    text += fmt::format("; it would {} {} {} {}", saved > 0 ? "save" : "add", time_text(std::abs(saved)),
                        saved > 0 ? "of" : "to", time_text(before));
  }
  return text + '\n';
}

}  // namespace

std::string advice(std::span<const case_results> cases) {
  const auto replay =
      std::ranges::find_if(cases, [](const case_results& one) { return one.replay.has_value(); });
  if (replay != cases.end()) cases = {replay, 1};
  std::string winner = overall_fastest(cases, false);
  if (winner.empty()) return {};

  const bool has_rival = std::ranges::any_of(
      cases[0].results, [&](const result& each) { return !each.peer && each.algorithm != winner; });
  std::string finding = has_rival ? "is the fastest of herald's algorithms here"
                                  : "is the only one of herald's algorithms that ran";
  if (const ratios over_default = speeds_over(cases, winner, "auto");
      winner != "auto" && !over_default.empty()) {
    const ratio mean = over_default.geometric_mean();
    if (mean.verdict == standing::too_noisy) {
      return fmt::format("advice: none; {} against auto is {}. Run it again on a quieter machine.\n", winner,
                         mean.text());
    }
    if (mean.verdict != standing::faster)
      finding = "ties with the fastest of herald's algorithms here, " + std::exchange(winner, "auto");
  }
  std::string text = fmt::format("advice: use {}, which {}\n", winner, finding);
  if (cases[0].replay) {
    text += fmt::format("  the {} rounds of the replay take it {}{}\n", cases[0].replay->rounds,
                        time_text(total_us(cases[0], winner)),
                        winner == "auto" && has_rival ? ", and none of the others would save time" : "");
  }
  if (winner != "auto") text += comparison(cases, winner, "auto");
  text += comparison(cases, winner, overall_fastest(cases, true));
  return text +
         fmt::format("  export HERALD_ALGORITHM={}{}\n", winner, winner == "auto" ? "  # the default" : "");
}

}  // namespace herald::harness
