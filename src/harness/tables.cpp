#include <herald/harness/results.hpp>

#include <herald/harness/ratios.hpp>
#include "harness/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace herald::harness {
namespace {

using row = std::vector<std::string>;

// `alignment` has a '<' or a '>' for each column. The first row is the header; empty columns are left out.
std::string aligned(const std::vector<row>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (std::size_t column = 0; column < widths.size(); ++column) {
    for (const row& cells : std::span{rows}.subspan(1)) {
      if (cells[column].empty()) continue;
      widths[column] = std::max({widths[column], cells[column].size(), rows[0][column].size()});
    }
  }
  std::string text;
  for (const row& cells : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string padding(widths[column] - cells[column].size(), ' ');
      text += "  " + (alignment[column] == '<' ? cells[column] + padding : padding + cells[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string figure(double value) { return fmt::format("{:.{}f}", value, value < 10 ? 3 : 1); }
std::string figure(std::optional<double> value) { return value ? figure(*value) : ""; }

std::string speed_over_peer(const case_results& one, const result& own) {
  const result* peer = fastest(one, own.api, true);
  return peer == nullptr ? "" : speed_over(*own.time, *peer->time).text();
}

std::string timed_table(const case_results& one, const std::string& api) {
  std::vector<const result*> timed;
  for (const result& each : one.results) {
    if (each.api == api && each.time) timed.push_back(&each);
  }
  if (timed.empty()) return {};
  std::ranges::sort(timed, {}, [](const result* each) { return each->time->median_us; });

  std::vector<row> rows{{"", "median us", "min", "spread", "ranks min/mean/max", "MB/s", "time/best",
                         "speed/peer", "inline", "MPI messages", "MPI bytes", ""}};
  for (const result* each : timed) {
    const timing& time = *each->time;
    rows.push_back({each->algorithm, figure(time.median_us), figure(time.min_us),
                    fmt::format("{:.0f}%", 100 * time.spread),
                    fmt::format("{}/{}/{}", figure(time.rank_min_us), figure(time.rank_mean_us),
                                figure(time.rank_max_us)),
                    figure(each->megabytes_per_second), speed_over(*timed.front()->time, time).text(),
                    speed_over_peer(one, *each), each->inline_bytes ? size_text(*each->inline_bytes) : "",
                    each->counted ? fmt::format("{:.1f}", each->counted->messages) : "",
                    each->counted ? fmt::format("{:.0f}", each->counted->bytes) : "",
                    each->description == each->algorithm ? "" : each->description});
  }
  return aligned(rows, "<>>>>><<>>><");
}

std::string untimed_lines(const case_results& one, const std::string& api) {
  std::map<std::string, std::vector<std::string>> by_verdict;
  std::string failures;
  for (const result& each : one.results) {
    if (each.api != api) continue;
    if (!each.ok()) {
      failures += fmt::format("  FAILED {}: {}\n", each.algorithm, each.failure);
    } else if (!each.skipped.empty()) {
      by_verdict[fmt::format("skipped ({})", each.skipped)].push_back(each.algorithm);
    } else if (!each.time) {
      const bool says_more = each.description.starts_with(each.algorithm);
      by_verdict["ok"].push_back(says_more ? each.description : each.algorithm);
    }
  }
  std::string text;
  for (const auto& [verdict, names] : by_verdict) text += fmt::format("  {}: {}\n", verdict, joined(names));
  return text + failures;
}

}  // namespace

std::string table(const case_results& one) {
  std::string text;
  for (const std::string& api : apis_of(one)) {
    text += case_name(one, api);
    if (one.messages != 0) text += fmt::format(": {} messages", one.messages);
    if (one.items != 0 && api == "payloadv") text += fmt::format(", {} items", one.items);
    if (one.fixed_shape && one.messages != 0) text += ", the same receivers in every call";
    text += '\n' + timed_table(one, api) + untimed_lines(one, api) + '\n';
  }
  return text;
}

std::string overview(std::span<const case_results> cases, std::string_view algorithm) {
  std::vector<row> rows{
      {"case", "median us", "min", "mean", "max", "MB/s", "fastest peer", "median us", "speed/peer"}};
  const ratios against_peers = speeds_over_fastest(cases, algorithm, true);
  for (const case_results& one : cases) {
    for (const result& own : one.results) {
      if (own.algorithm != algorithm || !own.time) continue;
      const result* peer = fastest(one, own.api, true);
      rows.push_back({case_name(one, own.api), figure(own.time->median_us), figure(own.time->min_us),
                      figure(own.time->mean_us), figure(own.time->max_us), figure(own.megabytes_per_second),
                      peer != nullptr ? peer->algorithm : "",
                      peer != nullptr ? figure(peer->time->median_us) : "", speed_over_peer(one, own)});
    }
  }
  if (rows.size() == 1) return {};
  std::string text = fmt::format("{}\n{}\n", algorithm, aligned(rows, "<>>>>><><"));
  if (against_peers.empty()) return text;
  return text + fmt::format("{} against the fastest peer: {}\n", algorithm, against_peers.summary());
}

}  // namespace herald::harness
