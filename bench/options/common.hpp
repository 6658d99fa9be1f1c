#pragma once

// What the subcommands' options share. Only command_line.cpp includes the files of this directory.

#include "command_line.hpp"
#include "output/recorder.hpp"

#include <CLI/CLI.hpp>

#include <memory>

namespace herald::bench {

// Reads "100", "16KiB" or "2M" as bytes.
inline CLI::Validator size_in_bytes() { return CLI::AsSizeValue{false}.description(""); }

// Makes `sub` call `run(settings)`, and returns the settings for its options to fill.
template <class Settings>
Settings& settings_of(CLI::App& sub, command& chosen, bool needs_mpi = true) {
  const auto settings = std::make_shared<Settings>();
  sub.callback(
      [&chosen, settings, needs_mpi] { chosen = {[settings] { return run(*settings); }, needs_mpi}; });
  return *settings;
}

// An option that may be repeated, and that leaves the words after its value to the positional arguments.
template <class T>
CLI::Option* add_list(CLI::App& group, const char* names, std::vector<T>& values, const std::string& help) {
  return group.add_option(names, values, help)->allow_extra_args(false)->default_str("")->type_name("LIST");
}

inline void add_output_options(CLI::App& sub, output_settings& output) {
  CLI::App& group = *sub.add_option_group("Output");
  group.add_option("--json", output.json, "Write the results as JSON")->type_name("FILE");
  group.add_option("--csv", output.csv, "Write the results as CSV")->type_name("FILE");
  group.add_option("--junit", output.junit, "Write the results as JUnit XML")->type_name("FILE");
  group
      .add_option("--timeout", output.timeout_seconds, "Seconds without progress that mean a hang; 0: never")
      ->check(CLI::NonNegativeNumber.description(""));
}

inline CLI::Option* add_baseline_options(CLI::App& sub, output_settings& output) {
  CLI::App& group = *sub.add_option_group("Regressions");
  CLI::Option* file =
      group.add_option("--baseline", output.baseline, "Fail if slower than in this earlier JSON file");
  group.add_option("--margin", output.margin_percent, "The slowdown, in percent, that --baseline allows")
      ->check(CLI::NonNegativeNumber)
      ->needs(file);
  return file->type_name("FILE");
}

}  // namespace herald::bench
