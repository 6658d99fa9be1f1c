// `herald check` and `herald compare`, which differ only in their plans.

#include <herald/harness/ratios.hpp>
#include "exchange/selection.hpp"
#include "exchange/settings.hpp"
#include "harness/text.hpp"
#include "word_list.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace herald::bench {
namespace {

using harness::case_results;
using harness::result;

const result* timed_result(const case_results& one, const std::string& api, const std::string& algorithm) {
  const auto found = std::ranges::find_if(one.results, [&](const result& each) {
    return each.time && each.api == api && each.algorithm == algorithm;
  });
  return found == one.results.end() ? nullptr : &*found;
}

// An empty `rival` stands for the fastest of herald's algorithms in each case.
std::string against(std::span<const case_results> cases, const std::string& algorithm,
                    const std::string& rival) {
  harness::ratios speedups;
  for (const case_results& one : cases) {
    for (const result& own : one.results) {
      if (own.algorithm != algorithm || !own.time) continue;
      const result* other = rival.empty() ? fastest(one, own.api, false) : timed_result(one, own.api, rival);
      if (other == nullptr) continue;
      speedups.add(other->time->median_us / own.time->median_us, case_name(one, own.api));
    }
  }
  if (speedups.empty()) return {};
  return fmt::format("{} against {}: {}\n", algorithm, rival.empty() ? "herald's fastest" : rival,
                     speedups.summary());
}

std::string method_of(const exchange_settings& settings) {
  word_list options;
  if (settings.first_call) options.emplace_back("--first-call");
  if (settings.timing && settings.timing->late_us > 0)
    options.push_back(fmt::format("--late {:.0f}", settings.timing->late_us));
  if (!settings.form.empty() && settings.form != "reusing") options.push_back("--form " + settings.form);
  if (!settings.inline_bytes.empty() && settings.inline_bytes != "default")
    options.push_back("--inline " + settings.inline_bytes);
  return harness::joined(options, " ");
}

std::string summary(std::span<const case_results> cases) {
  std::string text = overview(cases, "auto") + against(cases, "auto", "");
  for (const std::string name : {"pex", "pcx", "nbx"}) text += against(cases, name, "mpi-" + name);
  return text;
}

}  // namespace

int run(const exchange_settings& settings) {
  MPI_Comm comm = MPI_COMM_WORLD;
  const std::vector<harness::herald_setup> setups = select_setups(settings);
  harness::plan chosen = select_plan(comm, settings);
  const harness::contenders all = select_contenders(comm, settings);

  output_settings output = settings.output;
  output.inputs = settings.files;
  output.inputs.insert(output.inputs.end(), {settings.partition, settings.replay});
  recorder record{comm, settings.timing ? "compare" : "check", settings.seed, output, method_of(settings)};
  chosen.on_progress = [&](const std::string& text) { record.progress(text); };
  chosen.on_case = [&](const case_results& one) { record.print(table(record.add(one))); };

  const std::string interleaved = interleaved_arguments(settings);
  const double soak_end = MPI_Wtime() + settings.soak_seconds;
  if (!interleaved.empty()) chosen.soak_seconds *= chosen.patterns.empty() ? 0 : 0.75;
  harness::run(comm, all, chosen);
  if (!interleaved.empty() && !setups.empty()) {
    chosen.soak_seconds = soak_end - MPI_Wtime();
    chosen.on_case(harness::run_interleaved(comm, setups, chosen, interleaved));
  }
  record.print(summary(record.results().cases));
  return record.finish();
}

}  // namespace herald::bench
