#pragma once

#include <herald/harness/results.hpp>

#include "output/progress_line.hpp"

#include <mpi.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace herald::bench {

enum exit_status { success = 0, mismatch = 1, bad_input = 2 };

struct output_settings {
  std::string json;
  std::string csv;
  std::string junit;
  std::string baseline;
  double margin_percent = 25;
  std::vector<std::string> inputs;  ///< Files that no result may replace.
};

/// Everything that a result file holds.
struct run_results {
  std::string command;
  harness::machine where;
  std::uint64_t seed = 0;
  std::vector<harness::case_results> cases;
};

/// Median times of an earlier run.
struct baseline {
  int ranks = 0;
  std::map<std::string, double> median_us;  ///< By `key`.

  static std::string key(const harness::case_results& one, const harness::result& each);
};

/// Collects a subcommand's cases, and publishes them. Only rank 0 prints and writes.
class recorder {
 public:
  /// Collective. Prints the heading. Throws `herald::error` on every rank for a file that cannot be written
  /// or a baseline that cannot be read, before any time is spent on the run.
  recorder(MPI_Comm comm, std::string command, std::uint64_t seed, output_settings settings);

  void print(const std::string& text) const;

  /// Says on a terminal what is running. A log gets nothing.
  void progress(const std::string& text) const;

  /// Keeps a case, in which a slowdown against the baseline becomes a failure, and returns it.
  const harness::case_results& add(harness::case_results one);

  const run_results& results() const { return run_; }

  /// Collective. Writes the files, lists the failures, and returns the exit status.
  int finish() const;

 private:
  MPI_Comm comm_;
  bool is_root_;
  output_settings settings_;
  run_results run_;
  baseline baseline_;
  int compared_ = 0;
  mutable progress_line terminal_;
};

}  // namespace herald::bench
