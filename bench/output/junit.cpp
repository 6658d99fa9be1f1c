#include <herald/harness/ratios.hpp>
#include "output/formats.hpp"

#include <fmt/core.h>

namespace herald::bench {

std::string markup_text(const std::string& text) {
  std::string escaped;
  for (const char letter : valid_utf8(text)) {
    if (std::string_view{"<>&\"\n\r\t"}.find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      // XML has no way to write the other control characters.
      escaped += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    }
  }
  return escaped;
}

namespace {

std::string attribute(const std::string& text) { return '"' + markup_text(text) + '"'; }

std::string properties(const run_results& run) {
  const auto property = [](const char* name, const auto& value) {
    return fmt::format("      <property name=\"{}\" value={}/>\n", name, attribute(fmt::format("{}", value)));
  };
  const harness::machine& where = run.where;
  return "    <properties>\n" + property("herald_version", where.herald_version) +
         property("mpi_version", where.mpi_version) + property("ranks", where.ranks) +
         property("nodes", where.nodes) + property("oversubscribed", where.oversubscribed) +
         property("label", where.label) + property("seed", run.seed) + "    </properties>\n";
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
  int tests = 0;
  int failures = 0;
  int skipped = 0;
  for (const harness::case_results& one : run.cases) {
    for (const harness::result& each : one.results) {
      cases += test_case(one, each);
      ++tests;
      failures += each.ok() ? 0 : 1;
      skipped += each.skipped.empty() ? 0 : 1;
    }
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name={} tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n{}{}"
      "  </testsuite>\n</testsuites>\n",
      attribute("herald " + run.command), tests, failures, skipped, properties(run), cases);
}

}  // namespace herald::bench
