#pragma once

#include <herald/harness/timing.hpp>

#include "files/list_options.hpp"
#include "output/recorder.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace herald::bench {

/// Of `herald check` and `herald compare`. An empty list stands for the subcommand's default.
struct exchange_settings {
  std::string program;
  std::optional<harness::timing_plan> timing;  ///< Set for `compare`.

  std::vector<std::string> files;
  std::string partition;
  files::list_options edge_lists;
  std::string replay;
  std::vector<std::string> patterns;
  std::vector<std::string> calls;
  std::vector<std::size_t> sizes;

  std::vector<std::string> algorithms;
  std::string widths;
  std::string form;
  std::string inline_bytes;  ///< A number, or "default".
  bool first_call = false;
  bool busy_thread = false;
  bool all_peers = false;
  std::vector<std::string> peers;

  std::uint64_t seed = 1;
  std::uint64_t rounds = 0;
  double soak_seconds = 0;
  int delay_us = 0;
  std::string save_directory = ".";
  bool tables = false;
  output_settings output;
};

int run(const exchange_settings& settings);

struct tune_settings {
  std::string file = "herald-tuning.txt";
  std::string replay;
  harness::timing_plan timing;
  bool tables = false;
  std::uint64_t seed = 1;
  output_settings output;
};

int run(const tune_settings& settings);

}  // namespace herald::bench
