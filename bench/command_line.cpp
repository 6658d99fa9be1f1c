// The only file that includes CLI11, which is slow to compile. Each subcommand is a plain settings struct
// with a `run` function, and gets one `add_` function here.

#include "command_line.hpp"

#include <herald/error.hpp>
#include <herald/version.hpp>

#include "output/recorder.hpp"
#include "report/report.hpp"
#include "sections/sections.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <memory>

namespace herald::bench {
namespace {

// Reads "100", "16KiB" or "2M" as bytes.
[[maybe_unused]] CLI::Validator size_in_bytes() { return CLI::AsSizeValue{false}.description(""); }

// Makes `sub` call `run(settings)`, and returns the settings for its options to fill.
template <class Settings>
Settings& settings_of(CLI::App& sub, command& chosen, bool needs_mpi = true) {
  const auto settings = std::make_shared<Settings>();
  sub.callback(
      [&chosen, settings, needs_mpi] { chosen = {[settings] { return run(*settings); }, needs_mpi}; });
  return *settings;
}

[[maybe_unused]] void add_output_options(CLI::App& sub, output_settings& output) {
  CLI::App& group = *sub.add_option_group("Output");
  group.add_option("--json", output.json, "Write the results as JSON")->type_name("FILE");
  group.add_option("--csv", output.csv, "Write the results as CSV")->type_name("FILE");
  group.add_option("--junit", output.junit, "Write the results as JUnit XML")->type_name("FILE");
  group.add_option("--baseline", output.baseline, "Fail if slower than in this earlier JSON file")
      ->type_name("FILE");
  group.add_option("--margin", output.margin_percent, "The slowdown, in percent, that --baseline allows")
      ->check(CLI::NonNegativeNumber);
}

void add_report(CLI::App& app, command& chosen) {
  CLI::App& sub =
      *app.add_subcommand("report", "Draw result files on one HTML page; needs gnuplot, and no mpirun");
  auto& settings = settings_of<report_settings>(sub, chosen, false);
  sub.add_option("results", settings.results, "Files written with --json")
      ->type_name("RESULT.json")
      ->default_str("")
      ->required();
  sub.add_option("-o,--output", settings.output, "The page to write")->type_name("FILE");
  sub.footer("Example: herald report 2.json 8.json 32.json -o scaling.html");
}

void add_sections(CLI::App& app, command& chosen) {
  CLI::App& sub = *app.add_subcommand("sections", "Time typed messages beside plain copies");
  auto& settings = settings_of<sections_settings>(sub, chosen);
  sub.add_option("--sizes", settings.sizes, "Bytes in each section")
      ->delimiter(',')
      ->transform(size_in_bytes())
      ->check(CLI::Range(8, 64 << 20));
  add_output_options(sub, settings.output);
  sub.footer("Example: mpirun -n 1 herald sections --sizes 1KiB,1MiB");
}

}  // namespace

command parse_command_line(int argc, char** argv) {
  CLI::App app{"Checks and times herald's sparse exchanges. Start it with mpirun.", "herald"};
  app.set_version_flag("--version", "herald " HERALD_VERSION);
  app.require_subcommand(1);
  app.option_defaults()->always_capture_default();

  command chosen;
  // One `add_NAME(app, chosen);` for each subcommand.
  add_report(app, chosen);
  add_sections(app, chosen);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return {[status = app.exit(help)] { return status; }, false};
  } catch (const CLI::ParseError& cause) {
    return {[text = fmt::format("{}\nRun with --help for the options.", cause.what())]() -> int {
      throw error{text};
    }};
  }
  return chosen;
}

}  // namespace herald::bench
