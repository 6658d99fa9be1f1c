// The only translation unit that includes CLI11, which is slow to compile. Each subcommand is a plain
// settings struct with a `run` function, and gets one `add_` function here or in options/.

#include "command_line.hpp"

#include <herald/error.hpp>
#include <herald/version.hpp>

#include "layers/layers.hpp"
#include "options/collectives.hpp"
#include "options/common.hpp"
#include "options/exchange.hpp"
#include "report/report.hpp"
#include "sections/sections.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

namespace herald::bench {
namespace {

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

void add_layers(CLI::App& app, command& chosen) {
  CLI::App& sub =
      *app.add_subcommand("layers", "Time routes, the directory and the other ways to make a call");
  auto& settings = settings_of<layers_settings>(sub, chosen);
  sub.add_option("--benchmarks", settings.benchmarks, "Which to run")
      ->delimiter(',')
      ->check(CLI::IsMember(layer_names()));
  sub.add_option("--items", settings.items, "Items on each rank")
      ->delimiter(',')
      ->check(CLI::Range(0, 10'000'000));
  sub.add_option("--repetitions", settings.repetitions, "Timed batches of each contender")
      ->check(CLI::Range(1, 100'000));
  sub.add_option("--seed", settings.seed, "For the random inputs");
  add_output_options(sub, settings.output);
  add_baseline_options(sub, settings.output);
  sub.footer("Example: mpirun -n 8 herald layers --benchmarks route,directory --items 100,100000");
}

void add_sections(CLI::App& app, command& chosen) {
  CLI::App& sub = *app.add_subcommand("sections", "Time typed messages beside plain copies");
  auto& settings = settings_of<sections_settings>(sub, chosen);
  sub.add_option("--sizes", settings.sizes, "Bytes in each section")
      ->delimiter(',')
      ->transform(size_in_bytes())
      ->check(CLI::Range(8, 64 << 20));
  add_output_options(sub, settings.output);
  add_baseline_options(sub, settings.output);
  sub.footer("Example: mpirun -n 1 herald sections --sizes 1KiB,1MiB");
}

}  // namespace

command parse_command_line(int argc, char** argv) {
  CLI::App app{"Checks and times herald's sparse exchanges. Start it with mpirun.", "herald"};
  app.set_version_flag("--version", fmt::format("herald {}", version()));
  app.require_subcommand(1);
  app.option_defaults()->always_capture_default();
  app.footer(R"(Examples:
  mpirun -n 7 herald check
  mpirun -n 8 herald compare --peers matrix.mtx
  herald compare --help

Exit status: 0 all agree, 1 a mismatch, hang or slowdown, 2 bad usage or input.)");

  command chosen;
  add_check(app, chosen, argv[0]);
  add_compare(app, chosen, argv[0]);
  add_collectives(app, chosen);
  add_tune(app, chosen);
  add_report(app, chosen);
  add_layers(app, chosen);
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
