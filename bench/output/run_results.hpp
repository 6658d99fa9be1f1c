#pragma once

#include <herald/harness/results.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace herald::bench {

struct tally {
  int ran = 0;  ///< The failed ones too.
  int failed = 0;
  int skipped = 0;
};

/// Everything that a result file holds.
struct run_results {
  std::string command;
  harness::machine where;
  std::uint64_t seed = 0;
  std::string method;  ///< The options that change what a time means, as they would be typed.
  std::vector<harness::case_results> cases;

  tally count() const {
    tally counted;
    for (const harness::case_results& one : cases) {
      for (const harness::result& each : one.results) {
        ++(each.skipped.empty() ? counted.ran : counted.skipped);
        counted.failed += each.ok() ? 0 : 1;
      }
    }
    return counted;
  }
};

}  // namespace herald::bench
