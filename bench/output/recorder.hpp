#pragma once

#include "exit_status.hpp"
#include "output/baseline.hpp"
#include "output/progress_line.hpp"
#include "output/run_results.hpp"

#include <mpi.h>

#include <cstdint>
#include <functional>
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
           std::string method = {}, std::string peer_versions = {});

  void print(const std::string& text) const;

  /// Says on a terminal what is running. A log gets nothing.
  void progress(const std::string& text) const;

  /// Keeps a case, and returns it.
  const harness::case_results& add(harness::case_results one);

  /// Measures the case with that index in `results()` once more. Collective.
  using measurement = std::function<harness::case_results(std::size_t index)>;

  /// Holds the cases that were added since the last time against the baseline. A slowdown becomes a failure
  /// only if it shows every time that its case is measured `again`. Collective.
  void judge(const measurement& again);

  const run_results& results() const { return run_; }

  /// Collective. Writes the files, lists the failures, and returns the exit status. Throws if nothing ran.
  int finish();

 private:
  void judge(const measurement& again, int attempts);

  MPI_Comm comm_;
  bool is_root_;
  output_settings settings_;
  run_results run_;
  std::optional<baseline> baseline_;  // On rank 0.
  std::size_t judged_cases_ = 0;
  mutable progress_line terminal_;
};

}  // namespace herald::bench
