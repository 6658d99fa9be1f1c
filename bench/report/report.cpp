#include "report/report.hpp"

#include <herald/error.hpp>

#include "exit_status.hpp"
#include "output/formats.hpp"
#include "output/replace_file.hpp"
#include "report/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

namespace herald::bench {

int run(const report_settings& settings) {
  if (settings.output.ends_with(".json")) {
    throw error{fmt::format("the page would replace a result file; name another than {}", settings.output)};
  }
  std::vector<report::named_run> runs;
  for (const std::string& path : settings.results) {
    std::error_code absent;
    if (std::filesystem::equivalent(path, settings.output, absent))
      throw error{fmt::format("the page would replace its input {}", path)};
    runs.push_back({read_results(path, "result file"), path});
  }
  std::ranges::sort(runs, {}, [](const report::named_run& each) {
    return std::tie(each.where.nodes, each.where.ranks, each.file);
  });
  replace_file(settings.output, report::page(runs));
  fmt::print(stderr, "Wrote {}\n", settings.output);
  return success;
}

}  // namespace herald::bench
