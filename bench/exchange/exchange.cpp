// `herald check` and `herald compare`, which differ only in their plans.

#include <herald/harness/ratios.hpp>
#include "exchange/busy_thread.hpp"
#include "exchange/selection.hpp"
#include "exchange/settings.hpp"
#include "harness/text.hpp"
#include "harness/world.hpp"
#include "word_list.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace herald::bench {
namespace {

using harness::case_results;

std::string line(std::string_view algorithm, std::string_view rival, const harness::ratios& speeds) {
  return speeds.empty() ? "" : fmt::format("{} against {}: {}\n", algorithm, rival, speeds.summary());
}

std::string method_of(const exchange_settings& settings) {
  word_list options;
  if (settings.first_call) options.emplace_back("--first-call");
  if (settings.busy_thread) options.emplace_back("--busy-thread");
  if (settings.timing && settings.timing->late_us > 0)
    options.push_back(fmt::format("--late {:.0f}", settings.timing->late_us));
  if (!settings.form.empty() && settings.form != "reusing") options.push_back("--form " + settings.form);
  if (!settings.inline_bytes.empty() && settings.inline_bytes != "default")
    options.push_back("--inline " + settings.inline_bytes);
  return harness::joined(options, " ");
}

std::string summary(std::span<const case_results> cases) {
  std::string text = summary_table(cases);
  text += line("auto", "the fastest peer", speeds_over_fastest(cases, "auto", true));
  text += line("auto", "herald's fastest", speeds_over_fastest(cases, "auto", false));
  for (const std::string name : {"pex", "pcx", "nbx"}) {
    text += line(name, "mpi-" + name, speeds_over(cases, name, "mpi-" + name));
  }
  return text;
}

// With new contenders, since where their memory lies can change their speed.
case_results measure_again(MPI_Comm comm, const exchange_settings& settings, selected_cases selected,
                           const case_results& one) {
  harness::plan& chosen = selected.plan;
  std::erase_if(chosen.patterns, [&](const harness::pattern& shape) { return shape.name != one.pattern; });
  chosen.patterns.resize(1);
  if (chosen.patterns[0].own_calls.empty())
    chosen.calls = {{harness::parse_api(one.results[0].api), one.bytes}};
  chosen.on_case = {};
  return harness::run(comm, select_contenders(comm, settings, selected), chosen).front();
}

}  // namespace

int run(const exchange_settings& settings) {
  MPI_Comm comm = MPI_COMM_WORLD;
  if (settings.busy_thread && harness::simulated) throw error{"--busy-thread needs real cores"};
  const std::vector<harness::herald_setup> setups = select_setups(settings);
  selected_cases selected = select_cases(comm, settings);
  harness::plan& chosen = selected.plan;
  const harness::contenders all = select_contenders(comm, settings, selected);

  output_settings output = settings.output;
  output.inputs = settings.files;
  output.inputs.insert(output.inputs.end(), {settings.partition, settings.replay});
  recorder record{comm,
                  settings.timing ? "compare" : "check",
                  settings.seed,
                  output,
                  method_of(settings),
                  peer_versions(settings)};
  for (const harness::pattern& shape : chosen.patterns) {
    if (!shape.read_as.empty()) record.print(fmt::format("{}: {}\n\n", shape.name, shape.read_as));
  }
  chosen.on_progress = [&](const std::string& text) { record.progress(text); };
  chosen.on_case = [&](const case_results& one) {
    record.add(one);
    if (!settings.timing || settings.tables || !harness::all_ok({&one, 1})) record.print(table(one));
  };

  const std::jthread beside = settings.busy_thread ? busy_thread() : std::jthread{};
  const std::string interleaved = interleaved_arguments(settings);
  const double soak_end = MPI_Wtime() + settings.soak_seconds;
  if (!interleaved.empty()) chosen.soak_seconds *= chosen.patterns.empty() ? 0 : 0.75;
  harness::run(comm, all, chosen);
  if (!interleaved.empty() && !setups.empty()) {
    chosen.soak_seconds = soak_end - MPI_Wtime();
    chosen.on_case(harness::run_interleaved(comm, setups, chosen, interleaved));
  }
  const std::vector<case_results>& cases = record.results().cases;
  record.judge([&](std::size_t index) { return measure_again(comm, settings, selected, cases[index]); });
  if (settings.tables) record.print(overview(cases, "auto") + '\n');
  if (settings.timing) record.print(summary(cases));
  const int status = record.finish();
  if (status == success) record.print(advice(cases));
  return status;
}

}  // namespace herald::bench
