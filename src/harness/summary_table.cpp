// Contenders against cases, on one screen.

#include <herald/harness/ratios.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace herald::harness {
namespace {

constexpr std::size_t cell_width = 6;
constexpr std::size_t most_columns = 16;

// One call of one case.
struct column {
  const case_results* one;
  std::string api;
  std::array<std::string, 3> headings;
  std::size_t width = cell_width;

  const result* of(std::string_view algorithm) const { return find_result(one->results, api, algorithm); }
  const result* best() const {
    const result* own = fastest(*one, api, false);
    const result* peer = fastest(*one, api, true);
    return own == nullptr || (peer != nullptr && peer->time->median_us < own->time->median_us) ? peer : own;
  }
};

std::string short_size(const case_results& one, std::string_view api) {
  std::string size = sizes_of(one, api);
  if (one.replay) return size;
  std::erase(size, ' ');
  return size.ends_with("iB") ? size.substr(0, size.size() - 2) : size;
}

std::string figure(double value) {
  return fmt::format("{:.{}f}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

std::string marked(const ratio& one) {
  if (one.verdict == standing::too_noisy) return "?";
  return figure(one.value) + (one.verdict == standing::tie ? "=" : "");
}

std::string relative_time(const column& where, const std::string& algorithm) {
  const result* own = where.of(algorithm);
  if (own != nullptr && !own->ok()) return "FAIL";
  if (own == nullptr || !own->time) return "-";
  const result* best = where.best();
  return own == best || best == nullptr ? "1" : marked(speed_over(*best->time, *own->time));
}

std::string inline_limits(std::span<const column> columns, const std::string& algorithm) {
  std::vector<std::size_t> limits;
  for (const column& where : columns) {
    const result* own = where.of(algorithm);
    if (own != nullptr && own->inline_bytes) limits.push_back(*own->inline_bytes);
  }
  if (limits.empty()) return "none";
  const auto [least, most] = std::ranges::minmax(limits);
  return least == most ? size_text(least) : size_text(least) + " to " + size_text(most);
}

// Calls `visit` with each run of columns that share their headings down to that level.
template <class Visit>
void for_each_run(std::span<column> columns, std::size_t level, const Visit& visit) {
  while (!columns.empty()) {
    const auto end = std::ranges::find_if(columns, [&](const column& each) {
      return !std::equal(each.headings.begin(), each.headings.begin() + level + 1,
                         columns[0].headings.begin());
    });
    std::size_t width = 0;
    for (auto each = columns.begin(); each != end; ++each) width += each->width;
    visit(*(end - 1), width);
    columns = {end, columns.end()};
  }
}

std::string block(std::span<column> columns, std::span<const std::string> names) {
  constexpr std::size_t levels = 3;
  std::size_t name_width = std::string_view{"auto's speed/peer"}.size();
  for (const std::string& name : names) name_width = std::max(name_width, name.size());
  std::string text;
  const auto add_line = [&](std::string_view name, const std::string& cells) {
    text += fmt::format("{:<{}} {}", name, name_width, cells);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  const auto cells = [&](const auto& cell) {
    std::string line;
    for (const column& where : columns) line += fmt::format("{:<{}} ", cell(where), where.width - 1);
    return line;
  };

  for (std::size_t level = levels; level-- > 0;) {
    for_each_run(columns, level, [&](column& last, std::size_t width) {
      last.width += std::max(last.headings[level].size() + 1, width) - width;
    });
  }
  for (std::size_t level = 0; level < levels; ++level) {
    std::string line;
    for_each_run(columns, level, [&](const column& last, std::size_t width) {
      line += fmt::format("{:<{}}", last.headings[level], width);
    });
    add_line("", level + 1 == levels ? line + "inline" : line);
  }
  for (const std::string& name : names) {
    add_line(name, cells([&](const column& where) { return relative_time(where, name); }) +
                       inline_limits(columns, name));
  }
  add_line("fastest, in us", cells([](const column& where) {
             return where.best() == nullptr ? "-" : figure(where.best()->time->median_us);
           }));
  const std::string over_peers = cells([](const column& where) {
    const result* own = where.of("auto");
    const result* peer = fastest(*where.one, where.api, true);
    return own == nullptr || !own->time || peer == nullptr ? "" : marked(speed_over(*own->time, *peer->time));
  });
  if (over_peers.find_first_not_of(' ') != std::string::npos) add_line("auto's speed/peer", over_peers);
  return text;
}

}  // namespace

std::string summary_table(std::span<const case_results> cases) {
  std::vector<column> columns;
  std::vector<std::string> names;
  for (const case_results& one : cases) {
    for (const std::string& api : apis_of(one))
      columns.push_back({&one, api, {one.pattern, api, short_size(one, api)}});
    for (const result& each : one.results) {
      if (std::ranges::count(names, each.algorithm) == 0) names.push_back(each.algorithm);
    }
  }
  std::string text = "Time over the fastest one's (=: a tie, ?: too noisy to rank, -: skipped)\n";
  for (std::size_t first = 0; first < columns.size(); first += most_columns) {
    text += block(std::span{columns}.subspan(first, std::min(most_columns, columns.size() - first)), names) +
            '\n';
  }
  return text;
}

}  // namespace herald::harness
