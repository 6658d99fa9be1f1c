#include "report/charts.hpp"

#include <herald/harness/ratios.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace herald::bench::report {
namespace {

constexpr int chart_height = 300;
constexpr int row_height = 17;
constexpr double letter_width = 8.4;  // The unit of gnuplot's margins, in pixels.
constexpr double label_width = 52;    // Of "200 µs" and a gap.

constexpr std::string_view frame =
    "unset key\n"
    "set border 3 linecolor '#8c959f'\n"
    "set tics nomirror out scale 0.4 textcolor '#424a53'\n"
    "set grid back linetype 1 linecolor '#e6eaef'\n"
    "set tmargin 0.7\n";

std::string time_text(double microseconds) { return harness::time_text(microseconds, "µ"); }
std::string factor_text(double factor) { return fmt::format("{:.{}g}×", factor, factor < 999 ? 3 : 6); }

// An axis that holds the values, with marks at 1, 2 and 5 times the powers of ten, or fewer if `most_labels`
// would not leave room for them.
std::string logarithmic_axis(document& page, char axis, std::span<const double> values,
                             std::string (*text)(double), double most_labels) {
  const auto [least, most] = std::ranges::minmax(values);
  const double margin = std::max(std::pow(most / least, 0.05), std::sqrt(3 * least / most));
  const double low = least / margin;
  const double high = most * margin;
  const double decades_a_label = std::log10(high / low) / most_labels;
  const int step = static_cast<int>(std::ceil(decades_a_label));
  std::string marks;
  for (int power = step * static_cast<int>(std::floor(std::log10(low) / step)); std::pow(10, power) <= high;
       power += step) {
    for (const int digit : {1, 2, 3, 5}) {
      const bool fits =
          digit == 1 ||
          (decades_a_label <= std::log10(2) ? digit != 3 : digit == 3 && decades_a_label <= std::log10(3));
      const double value = digit * std::pow(10, power);
      if (fits) marks += fmt::format(", {} {:e}", page.label(text(value)), value);
    }
  }
  return fmt::format("set logscale {0}\nset {0}range [{1:e}:{2:e}]\nset {0}tics ({3})\n", axis, low, high,
                     marks.substr(2));
}

// Marks the measured positions, leaving out labels that would touch.
std::string measured_axis(document& page, const std::map<std::uint64_t, double>& places, x_axis axis,
                          double most_labels) {
  const double low = places.begin()->second;
  const double width = places.rbegin()->second - low;
  std::string marks;
  double next_free = low;
  for (const auto& [value, place] : places) {
    const std::string text = axis == x_axis::ranks ? std::to_string(value) : harness::size_text(value);
    const bool fits = place >= next_free;
    if (fits) next_free = place + width / most_labels;
    marks += fmt::format(", {} {:f}", fits ? page.label(text) : "''", place);
  }
  return fmt::format("set xrange [{:f}:{:f}]\nset xtics ({})\nset xlabel '{}' textcolor '#59636e'\n",
                     low - 0.01 - width / 25, low + 0.01 + width * 26 / 25, marks.substr(2),
                     axis == x_axis::ranks ? "ranks" : "payload size");
}

// One contender in a chart of rows.
struct row {
  const contender* who;
  double value;
  double low;  // With `high`, its interval.
  double high;
  std::string figure;
  std::vector<double> cases;  // Drawn faintly behind it.
};

void add_rows(document& page, const std::string& title, std::span<const row> rows,
              std::string (*text)(double), std::optional<double> reference) {
  constexpr std::size_t longest_name = 28;
  std::vector<double> values;
  std::size_t name_width = 0;
  std::vector<std::string> curve_names;
  std::string names;
  std::string figures;
  std::string plots;
  std::string data;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& [who, value, low, high, figure, cases] = rows[i];
    const std::string name =
        who->name.size() > longest_name ? who->name.substr(0, longest_name) + "…" : who->name;
    name_width = std::max(name_width, name.size());
    names += fmt::format(", {} {}", page.label(name), i);
    figures += fmt::format(", {} {}", page.label(figure), i);
    curve_names.insert(curve_names.end(), cases.empty() ? 2 : 3, who->name);
    if (!cases.empty()) {
      plots += fmt::format(", '-' with points pointtype 7 pointsize 0.45 linecolor '#b0{}'",
                           who->colour.substr(1));
      for (const double each : cases) data += fmt::format("{:e} {}\n", each, i);
      data += "e\n";
    }
    plots += fmt::format(", '-' with lines linewidth 3 linecolor '#60{}'", who->colour.substr(1));
    data += fmt::format("{0:e} {2}\n{1:e} {2}\ne\n", low, high, i);
    plots += fmt::format(", '-' with points pointtype {} pointsize 0.8 linewidth 1.5 linecolor '{}'",
                         who->peer ? 6 : 7, who->colour);
    data += fmt::format("{:e} {}\ne\n", value, i);
    values.insert(values.end(), cases.begin(), cases.end());
    values.insert(values.end(), {value, low, high});
  }

  std::string script{frame};
  if (reference) {
    values.push_back(*reference);
    script += fmt::format(
        "set arrow from {0:e}, graph 0 to {0:e}, graph 1 nohead back dashtype 2 linecolor '#24292f'\n",
        *reference);
  }
  const double left_margin = 2 + 0.85 * static_cast<double>(name_width);
  constexpr double right_margin = 9;
  script += fmt::format(
      "set lmargin {0:f}\nset rmargin {6:f}\nset bmargin 1.8\nset yrange [{1}-0.4:-0.6]\nset y2range "
      "[{1}-0.4:-0.6]\n"
      "set ytics ({2}) scale 0\nset y2tics ({3}) scale 0 textcolor '#1f2328'\nplot {4}\n{5}",
      left_margin, rows.size(), names.substr(2), figures.substr(2), plots.substr(2), data, right_margin);
  const auto draw = [&](int width) {
    const double room = width - (left_margin + right_margin) * letter_width;
    return logarithmic_axis(page, 'x', values, text, std::max(room / label_width, 1.0)) + script;
  };
  page.add_chart(title, 50 + row_height * static_cast<int>(rows.size()), draw, curve_names);
}

// A file may hold any number.
double interval_end(double end, double value) { return end > value / 1e3 && end < value * 1e3 ? end : value; }

}  // namespace

std::uint64_t position(const sample& each, x_axis axis) {
  return axis == x_axis::ranks ? each.run->where.ranks : each.one->bytes;
}

void add_line_chart(document& page, const group& data, std::span<const contender> contenders, x_axis axis) {
  std::map<std::uint64_t, double> places;
  std::vector<double> times;
  std::vector<std::multimap<std::uint64_t, double>> curves(contenders.size());
  for (const sample& each : data.samples) {
    const std::uint64_t x = position(each, axis);
    places[x] = x == 0 ? -1 : std::log2(x);
    times.push_back(each.median_us);
    curves[each.contender].emplace(x, each.median_us);
  }

  // Backwards, so that the default lies on top. An absent contender keeps its number.
  std::string plots;
  std::string points;
  std::vector<std::string> curve_names;
  for (std::size_t i = contenders.size(); i-- > 0;) {
    const contender& who = contenders[i];
    plots += fmt::format(
        ", {} with linespoints pointtype {} pointsize 0.5 dashtype {} linewidth {} linecolor '{}'",
        curves[i].empty() ? "keyentry" : "'-'", who.peer ? 6 : 7, who.peer ? "(4,3)" : "solid",
        who.is_default() ? 3 : 1.3, who.colour);
    curve_names.push_back(who.name);
    for (const auto& [x, time] : curves[i]) points += fmt::format("{:f} {:e}\n", places[x], time);
    if (!curves[i].empty()) points += "e\n";
  }
  const auto draw = [&](int width) {
    return fmt::format("{}set lmargin 7\nset rmargin 2\n{}{}plot {}\n{}", frame,
                       measured_axis(page, places, axis, width / label_width - 2),
                       logarithmic_axis(page, 'y', times, time_text, 10), plots.substr(2), points);
  };
  page.add_chart(data.name, chart_height, draw, curve_names);
}

void add_ranking(document& page, const group& data, std::span<const contender> contenders) {
  std::vector<row> rows;
  rows.reserve(data.samples.size());
  for (const sample& each : data.samples) {
    const harness::timing& time = *each.result->time;
    rows.push_back({&contenders[each.contender], time.median_us, interval_end(time.low_us, time.median_us),
                    interval_end(time.high_us, time.median_us), time_text(time.median_us)});
  }
  std::ranges::sort(rows, {}, &row::value);
  add_rows(page, data.name, rows, time_text, std::nullopt);
}

void add_speedups(document& page, const group& data, std::span<const contender> contenders) {
  std::vector<row> rows;
  for (const group& own :
       group_by(data.samples, [](const sample& each) { return std::to_string(each.contender); })) {
    row& added = rows.emplace_back(row{&contenders[own.samples.front().contender]});
    harness::ratios all;
    for (const sample& each : own.samples) {
      added.cases.push_back(each.speedup->value);
      all.add(*each.speedup, "");
    }
    const harness::ratio mean = all.geometric_mean();
    added.value = mean.value;
    added.low = interval_end(mean.low, mean.value);
    added.high = interval_end(mean.high, mean.value);
    added.figure = mean.verdict == harness::standing::too_noisy ? "too noisy" : factor_text(mean.value);
    if (mean.verdict == harness::standing::tie && mean.low != mean.high) added.figure += " tie";
  }
  std::ranges::sort(rows, std::greater{}, &row::value);
  add_rows(page, data.name, rows, factor_text, 1.0);
}

matrix_scale scale_for(std::span<const harness::communication_matrix> matrices) {
  std::uint64_t most_bytes = 0;
  std::uint64_t most_messages = 0;
  for (const harness::communication_matrix& matrix : matrices) {
    for (const std::uint64_t bytes : matrix.bytes) most_bytes = std::max(most_bytes, bytes);
    for (const std::uint64_t messages : matrix.messages) most_messages = std::max(most_messages, messages);
  }
  return {most_bytes != 0, most_bytes != 0 ? most_bytes : most_messages};
}

void add_matrix(document& page, const std::string& title, const harness::communication_matrix& matrix,
                int ranks, matrix_scale scale) {
  const bool has_bytes = scale.in_bytes;
  const std::vector<std::uint64_t>& amounts = has_bytes ? matrix.bytes : matrix.messages;
  std::string cells;
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    cells += matrix.messages[i] == 0 ? "NaN" : std::to_string(amounts[i]);
    cells += (i + 1) % matrix.bins == 0 ? '\n' : ' ';
  }
  const double ranks_per_bin = static_cast<double>(ranks) / matrix.bins;
  const std::string script = fmt::format(
      "{0}unset grid\nset border 15\nset size square\nset lmargin 6\nset rmargin 6\nset xrange "
      "[-0.5:{1}-0.5]\nset yrange "
      "[{1}-0.5:-0.5]\n"
      "set xtics {2}\nset ytics {2}\nset xlabel 'receiver'\nset ylabel 'sender'\n"
      "set palette defined (0 '#cfe3fb', 1 '#3b82d6', 2 '#0a2450')\nset cbrange [0:{3:e}]\nset format cb "
      "'{4}'\nset cblabel '{5}'\n"
      "plot '-' matrix using (($1+0.5)*{6:e}-0.5):(($2+0.5)*{6:e}-0.5):3 with image\n{7}e\n",
      frame, ranks, std::bit_ceil((ranks + 7U) / 8), std::max(1.0, static_cast<double>(scale.most)),
      has_bytes ? "%.1s %cB" : "%g", has_bytes ? "bytes" : "messages", ranks_per_bin, cells);
  page.add_chart(title, 360, [&](int /*width*/) -> const std::string& { return script; }, {title});
}

}  // namespace herald::bench::report
