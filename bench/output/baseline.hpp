#pragma once

#include "output/run_results.hpp"

#include <map>
#include <string>

namespace herald::bench {

/// The times of an earlier run, which a later one must not exceed.
class baseline {
 public:
  /// Throws `herald::error` unless the file can be read, and was measured as `later` will be.
  baseline(const std::string& path, double margin_percent, const run_results& later);

  /// Turns each slowdown of herald's into a failure.
  void judge(harness::case_results& one);

  bool has_judged() const { return has_judged_; }

 private:
  double margin_percent_;
  std::map<std::string, double> median_us_;
  bool has_judged_ = false;
};

}  // namespace herald::bench
