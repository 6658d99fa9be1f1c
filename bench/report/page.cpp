#include "report/page.hpp"

#include <herald/harness/ratios.hpp>
#include "output/escape.hpp"
#include "report/charts.hpp"
#include "report/page_head.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace herald::bench::report {
namespace {

std::string with_method(const std::string& name, const named_run& run) {
  return run.method.empty() ? name : name + ", " + run.method;
}

std::string run_name(const named_run& run) {
  std::string name = fmt::format("{}: {} rank{}", run.file, run.where.ranks, run.where.ranks == 1 ? "" : "s");
  if (run.where.nodes > 1) name += fmt::format(" on {} nodes", run.where.nodes);
  return with_method(run.where.label.empty() ? name : name + ", " + run.where.label, run);
}

// What `group_by` can group by.
std::string by_run(const sample& each) { return run_name(*each.run); }
std::string by_case(const sample& each) { return case_name(*each.one, each.result->api); }
std::string by_call(const sample& each) { return each.one->pattern + ", " + each.result->api; }
std::string by_machine(const sample& each) {
  const harness::machine& where = each.run->where;
  const bool is_real = where.label != "virtual cluster" && where.label != "simulated";
  const std::string kind = !is_real ? where.label : where.nodes == 1 ? "one node" : "several nodes";
  return with_method(where.mpi_version.empty() ? kind : kind + ", " + where.mpi_version, *each.run);
}

bool varies(const group& data, x_axis axis) {
  return std::ranges::any_of(data.samples, [&](const sample& each) {
    return position(each, axis) != position(data.samples.front(), axis);
  });
}

class page_writer {
 public:
  explicit page_writer(std::span<const named_run> runs) : runs_{runs}, timed_{runs} {}

  std::string write() {
    add_advice();
    add_runs();
    add_failures();
    add_ratios();
    add_line_sections();
    add_rankings();
    add_matrices();
    add_periods();
    add_figures();
    return fmt::format("{}<nav>{}</nav>\n{}", page_head, links_, page_.finish());
  }

 private:
  // A heading and the charts below it.
  struct shelf {
    std::string heading;
    std::vector<group> charts;
  };

  template <class Heading, class Title, class Keep>
  std::vector<shelf> shelves(Heading heading, Title title, Keep keep) const {
    std::vector<shelf> found;
    for (const group& part : group_by(timed_.samples, heading)) {
      std::vector<group> charts = group_by(part.samples, title);
      std::erase_if(charts, [&](const group& chart) { return !keep(chart); });
      if (!charts.empty()) found.push_back({part.name, std::move(charts)});
    }
    return found;
  }

  void add_section(std::string_view heading, std::string_view explanation) {
    std::string id{heading};
    std::ranges::replace(id, ' ', '-');
    links_ += fmt::format("<a href=\"#{}\">{}</a>\n", id, heading);
    page_.add(fmt::format("<h2 id=\"{}\">{}</h2>\n<p>{}</p>\n", id, heading, explanation));
  }

  void add_advice() {
    for (const named_run& run : runs_) {
      const std::string text = harness::advice(run.cases);
      if (text.empty() || !all_ok(run.cases) || run.command != "compare") continue;
      if (links_.empty()) add_section("Advice", "Intervals are in brackets.");
      const std::size_t start = text.find(' ') + 1;
      const std::size_t end = text.find('\n');
      page_.add(fmt::format("<div class=\"advice\"><h3>{}</h3><b>{}</b><pre>{}</pre></div>\n",
                            markup_text(run_name(run)), markup_text(text.substr(start, end - start)),
                            markup_text(text.substr(end + 1))));
    }
  }

  void add_runs() {
    add_section("Runs", "Where each was measured, and how it ended.");
    page_.add(
        "<div "
        "class=\"table\"><table>\n<tr><th>File<th>Command<th>Ranks<th>Nodes<th>Setting<th>MPI and "
        "peers<th>herald<th>"
        "Seed"
        "<th>Results<th>auto against the fastest peer\n");
    for (const named_run& run : runs_) {
      const auto [ran, failed, skipped] = run.count();
      harness::ratios of_default;
      for (const sample& each : timed_.samples) {
        if (each.run != &run || !each.speedup || !timed_.contenders[each.contender].is_default()) continue;
        of_default.add(*each.speedup, by_case(each));
      }
      const harness::machine& where = run.where;
      page_.add(fmt::format(
          "<tr><td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td class=\"{}\">{}<td>{}\n",
          markup_text(run.file), markup_text(run.command + ' ' + run.method), where.ranks, where.nodes,
          markup_text(where.label),
          markup_text(where.mpi_version + (where.peer_versions.empty() ? "" : ", " + where.peer_versions)),
          markup_text(where.herald_version), run.seed, failed == 0 ? "ok" : "failed",
          failed == 0 ? fmt::format("{} right", ran) : fmt::format("{} of {} failed", failed, ran),
          of_default.empty() ? "" : markup_text(of_default.summary())));
    }
    page_.add("</table></div>\n");
    std::set<std::string> readings;
    for (const named_run& run : runs_) {
      for (const harness::case_results& one : run.cases) {
        if (!one.read_as.empty()) readings.insert(one.pattern + ": " + one.read_as);
      }
    }
    for (const std::string& reading : readings) page_.add(fmt::format("<p>{}</p>\n", markup_text(reading)));
  }

  void add_failures() {
    std::string items;
    for (const named_run& run : runs_) {
      for (const harness::case_results& one : run.cases) {
        for (const harness::result& each : one.results) {
          if (each.ok()) continue;
          items += fmt::format("<li><span class=\"failed\">{}</span> in {} ({}): {}</li>\n",
                               markup_text(each.algorithm), markup_text(case_name(one, each.api)),
                               markup_text(run.file), markup_text(each.failure));
        }
      }
    }
    if (items.empty()) return;
    add_section("Failures", "Wrong results, and slowdowns against a baseline.");
    page_.add(fmt::format("<ul>\n{}</ul>\n", items));
  }

  void add_ratios() {
    std::vector<sample> compared = timed_.samples;
    std::erase_if(compared, [](const sample& each) { return !each.speedup; });
    if (compared.empty()) return;
    add_section("Ratios to the peers",
                "Speed over that of the fastest peer in each case; right of the dashed line is faster. Small "
                "dots are cases, "
                "and the large one is their geometric mean, with its interval as a bar. Peers are hollow.");
    const std::vector<group> by_runs = group_by(compared, by_run);
    page_.begin_shelf("", by_runs.size());
    for (const group& run : by_runs) add_speedups(page_, run, timed_.contenders);
  }

  // Its boxes hide lines and its names pick one out, by style sheet alone.
  void add_legend() {
    std::string rules;
    std::string labels;
    for (std::size_t i = 0; i < timed_.contenders.size(); ++i) {
      const contender& who = timed_.contenders[i];
      const std::size_t curve = curve_number(i, timed_.contenders.size());
      rules += fmt::format(
          "section:has(.curve{0} :not(:checked, i)) g[id$=_plot_{0}] {{ display: none; }}\n"
          "section:has(.curve{0}:hover :checked) g[id*=_plot_]:not([id$=_plot_{0}]) {{ opacity: 0.12; }}\n",
          curve);
      labels += fmt::format(
          "<label class=\"curve{}\"><input type=\"checkbox\" checked><i style=\"border-top: {}px {} "
          "{}\"></i>{}</label>\n",
          curve, who.is_default() ? 4 : 2, who.peer ? "dashed" : "solid", who.colour, markup_text(who.name));
    }
    page_.add(fmt::format("<style>\n{}</style>\n<div class=\"legend\">\n{}</div>\n", rules, labels));
  }

  void add_lines(std::string_view heading, const std::string& remark, const std::vector<shelf>& found,
                 x_axis axis) {
    if (found.empty()) return;
    page_.add("<section>\n");
    add_section(heading,
                "Median time of a call on the slowest rank; lower is faster. Peers are dashed. "
                "Point at a name to pick out its line, or untick it to hide it." +
                    remark);
    add_legend();
    for (const shelf& each : found) {
      page_.begin_shelf(each.heading, each.charts.size());
      for (const group& chart : each.charts) add_line_chart(page_, chart, timed_.contenders, axis);
    }
    page_.add("</section>\n");
  }

  void add_line_sections() {
    add_lines(
        "Time against payload size", "",
        shelves(by_run, by_call, [](const group& chart) { return varies(chart, x_axis::payload_size); }),
        x_axis::payload_size);
    std::string oversubscribed;
    for (const named_run& run : runs_) {
      if (run.where.oversubscribed)
        oversubscribed +=
            (oversubscribed.empty() ? " Ranks outnumbered cores in " : ", ") + markup_text(run.file);
    }
    add_lines("Time against ranks", oversubscribed.empty() ? "" : oversubscribed + ".",
              shelves(by_machine, by_case, [](const group& chart) { return varies(chart, x_axis::ranks); }),
              x_axis::ranks);
  }

  void add_rankings() {
    const std::vector found =
        shelves(by_run, by_call, [](const group& chart) { return !varies(chart, x_axis::payload_size); });
    if (found.empty()) return;
    add_section("Cases of one size",
                "Median time of a call on the slowest rank, fastest first, with its interval as a bar. Peers "
                "are hollow.");
    for (const shelf& each : found) {
      page_.begin_shelf(each.heading, each.charts.size());
      for (const group& chart : each.charts)
        add_ranking(page_, {by_case(chart.samples.front()), chart.samples}, timed_.contenders);
    }
  }

  void add_matrices() {
    bool is_first = true;
    for (const named_run& run : runs_) {
      std::map<std::string, const harness::case_results*> largest;
      for (const harness::case_results& one : run.cases) {
        if (one.matrix.bins < 2) continue;
        const harness::case_results*& kept = largest[one.pattern];
        if (kept == nullptr || one.bytes > kept->bytes) kept = &one;
      }
      if (largest.empty()) continue;
      if (std::exchange(is_first, false)) {
        add_section("Communication matrices",
                    "What each rank sends to each other in the first round, or in the whole of a replay; "
                    "white is no message. "
                    "With many ranks, a cell sums several.");
      }
      // A lone matrix is shown in bytes and in messages.
      const harness::case_results& first = *largest.begin()->second;
      const bool twice = largest.size() == 1 && scale_for({&first.matrix, 1}).in_bytes;
      page_.begin_shelf(run_name(run), twice ? 2 : largest.size());
      for (const auto& [pattern, one] : largest) {
        const std::string size = sizes_of(*one, "");
        add_matrix(page_, size.empty() ? pattern : fmt::format("{}, {}", pattern, size), one->matrix,
                   run.where.ranks, scale_for({&one->matrix, 1}));
      }
      if (twice) {
        add_matrix(page_, first.pattern + ", messages", first.matrix, run.where.ranks,
                   {false, std::ranges::max(first.matrix.messages)});
      }
    }
  }

  void add_periods() {
    bool is_first = true;
    for (const named_run& run : runs_) {
      for (const harness::case_results& one : run.cases) {
        if (!one.replay || one.replay->periods.size() < 2) continue;
        const std::vector<harness::communication_matrix>& periods = one.replay->periods;
        if (std::ranges::any_of(periods, [](const auto& matrix) { return matrix.bins < 2; })) continue;
        if (std::exchange(is_first, false)) {
          add_section("Over the run", "Who sends how much to whom in each part of a replay, on one scale.");
        }
        page_.begin_shelf(fmt::format("{} in {}", one.pattern, run_name(run)), periods.size());
        const auto end_of = [&](std::size_t parts) { return parts * one.replay->rounds / periods.size(); };
        for (std::size_t i = 0; i < periods.size(); ++i) {
          add_matrix(page_, fmt::format("rounds {} to {}", end_of(i) + 1, end_of(i + 1)), periods[i],
                     run.where.ranks, scale_for(periods));
        }
      }
    }
  }

  void add_figures() {
    add_section("All figures", "With what each algorithm really ran, and what was skipped.");
    for (const named_run& run : runs_) {
      page_.add(fmt::format("<details><summary>{}</summary><pre>", markup_text(run_name(run))));
      for (const harness::case_results& one : run.cases) page_.add(markup_text(harness::table(one)));
      page_.add("</pre></details>\n");
    }
  }

  std::span<const named_run> runs_;
  timings timed_;
  document page_;
  std::string links_;
};

}  // namespace

std::string page(std::span<const named_run> runs) { return page_writer{runs}.write(); }

}  // namespace herald::bench::report
