#pragma once

#include "output/run_results.hpp"

#include <optional>
#include <string>

namespace herald::bench {

/// The times of an earlier run, which a later one must not exceed once the machine's own change is taken out.
class baseline {
 public:
  /// Throws `herald::error` unless the file can be read, and was measured as `later` will be.
  baseline(const std::string& path, double margin_percent, const run_results& later);

  /// Says how much slower `each` of `one` has become, if that is beyond the margin.
  std::string slowdown(const harness::case_results& one, const harness::result& each);

  bool has_judged() const { return has_judged_; }
  /// Some result had neither a reference nor a peer in both runs.
  bool lacked_references() const { return lacked_references_; }

 private:
  double margin_percent_;
  run_results earlier_;
  bool has_judged_ = false;
  bool lacked_references_ = false;
};

}  // namespace herald::bench
