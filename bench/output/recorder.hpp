#pragma once

#include "exit_status.hpp"
#include "output/baseline.hpp"
#include "output/progress_line.hpp"
#include "output/run_results.hpp"

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace herald::bench {

struct output_settings {
  std::string json;
  std::string csv;
  std::string junit;
  std::string baseline;
  double margin_percent = 25;
  double timeout_seconds = 60;
  std::vector<std::string> inputs;  ///< Files that no result may replace.
};

/// Collects a subcommand's cases, and publishes them. Only rank 0 prints and writes.
class recorder {
 public:
  /// Collective. Prints the heading. Throws `herald::error` on every rank for a file that cannot be written
  /// or a baseline that cannot be read, before any time is spent on the run.
  recorder(MPI_Comm comm, std::string command, std::uint64_t seed, output_settings settings,
           std::string method = {});

  void print(const std::string& text) const;

  /// Says on a terminal what is running. A log gets nothing.
  void progress(const std::string& text) const;

  /// Keeps a case, in which a slowdown against the baseline becomes a failure, and returns it.
  const harness::case_results& add(harness::case_results one);

  const run_results& results() const { return run_; }

  /// Collective. Writes the files, lists the failures, and returns the exit status. Throws if nothing ran.
  int finish() const;

 private:
  MPI_Comm comm_;
  bool is_root_;
  output_settings settings_;
  run_results run_;
  std::optional<baseline> baseline_;  // On rank 0.
  mutable progress_line terminal_;
};

}  // namespace herald::bench
