#include <herald/harness/ratios.hpp>
#include "output/escape.hpp"
#include "output/formats.hpp"

#include <fmt/core.h>

namespace herald::bench {
namespace {

std::string attribute(const std::string& text) { return '"' + markup_text(text) + '"'; }

std::string properties(const run_results& run) {
  const auto property = [](const char* name, const auto& value) {
    return fmt::format("      <property name=\"{}\" value={}/>\n", name, attribute(fmt::format("{}", value)));
  };
  const harness::machine& where = run.where;
  return "    <properties>\n" + property("herald_version", where.herald_version) +
         property("mpi_version", where.mpi_version) + property("peer_versions", where.peer_versions) +
         property("ranks", where.ranks) + property("nodes", where.nodes) +
         property("oversubscribed", where.oversubscribed) + property("label", where.label) +
         property("seed", run.seed) + property("method", run.method) + "    </properties>\n";
}

std::string test_case(const harness::case_results& one, const harness::result& each) {
  std::string text = fmt::format("    <testcase classname={} name={}", attribute(case_name(one, each.api)),
                                 attribute(each.algorithm));
  if (each.time) text += fmt::format(" time=\"{:.9f}\"", each.time->median_us / 1e6);
  text += '>';
  if (!each.ok()) text += fmt::format("<failure message={}/>", attribute(each.failure));
  if (!each.skipped.empty()) text += fmt::format("<skipped message={}/>", attribute(each.skipped));
  if (!each.description.empty()) text += "<system-out>" + markup_text(each.description) + "</system-out>";
  return text + "</testcase>\n";
}

}  // namespace

std::string to_junit(const run_results& run) {
  std::string cases;
  for (const harness::case_results& one : run.cases) {
    for (const harness::result& each : one.results) cases += test_case(one, each);
  }
  const auto [ran, failed, skipped] = run.count();
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name={} tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n{}{}"
      "  </testsuite>\n</testsuites>\n",
      attribute("herald " + run.command), ran + skipped, failed, skipped, properties(run), cases);
}

}  // namespace herald::bench
