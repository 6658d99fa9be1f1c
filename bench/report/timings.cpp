#include "report/timings.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace herald::bench::report {
namespace {

constexpr std::string_view default_colour = "#d1242f";
constexpr auto own_colours =
    std::to_array<std::string_view>({"#1f6feb", "#1a9850", "#e08a00", "#8250df", "#00a6b8", "#d455a8",
                                     "#8a9a00", "#0a3069", "#9a5b2e", "#7fb2f0", "#6cc98a", "#b99af0"});
constexpr auto peer_colours = std::to_array<std::string_view>(
    {"#24292f", "#8c959f", "#7d4e00", "#3d6b8c", "#5c7a3a", "#7a4a7d", "#c29a5b", "#2f7f7a", "#a35d5d",
     "#5a5fa8", "#9fb08a", "#b58db8", "#86b5c4", "#57606a"});

// Logarithmic axes cannot show a time of zero, which a simulation can give.
bool is_drawable(double value) { return value > 1e-12 && value < 1e12; }

}  // namespace

timings::timings(std::span<const named_run> runs) {
  for (const named_run& run : runs) {
    for (const harness::case_results& one : run.cases) {
      for (const harness::result& each : one.results) {
        if (!each.time || !is_drawable(each.time->median_us)) continue;
        std::optional<harness::ratio> ratio;
        if (is_drawable(speedup(one, each).value_or(0)))
          ratio = speed_over(*each.time, *fastest(one, each.api, true)->time);
        samples.push_back({&run, &one, &each, 0, each.time->median_us, ratio});
      }
    }
  }

  const auto key = [](const sample& each) {
    const contender who{each.result->algorithm, each.result->peer};
    return std::tuple{!who.is_default(), who.peer, who.name};
  };
  std::map<decltype(key({})), std::size_t> places;
  for (const sample& each : samples) places[key(each)];
  std::size_t own = 0;
  std::size_t peers = 0;
  for (auto& [who, place] : places) {
    place = contenders.size();
    contender& added =
        contenders.emplace_back(contender{std::get<std::string>(who), std::get<1>(who), default_colour});
    if (added.peer) {
      added.colour = peer_colours[peers++ % peer_colours.size()];
    } else if (!added.is_default()) {
      added.colour = own_colours[own++ % own_colours.size()];
    }
  }
  for (sample& each : samples) each.contender = places[key(each)];
}

std::vector<group> group_by(std::span<const sample> samples,
                            const std::function<std::string(const sample&)>& name_of) {
  std::vector<group> groups;
  std::map<std::string, std::size_t> places;
  for (const sample& each : samples) {
    const auto [place, is_new] = places.emplace(name_of(each), groups.size());
    if (is_new) groups.push_back({place->first});
    groups[place->second].samples.push_back(each);
  }
  return groups;
}

}  // namespace herald::bench::report
