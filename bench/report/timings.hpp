#pragma once

// The results of all runs, regrouped as the charts need them.

#include <herald/harness/ratios.hpp>

#include "output/run_results.hpp"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace herald::bench::report {

struct named_run : run_results {
  std::string file;
};

/// An algorithm or a peer, which looks the same in every chart.
struct contender {
  std::string name;
  bool peer = false;
  std::string_view colour;

  bool is_default() const { return !peer && name == "auto"; }
};

/// One timed result.
struct sample {
  const named_run* run;
  const harness::case_results* one;
  const harness::result* result;
  std::size_t contender;  ///< Its place in `timings::contenders`.
  double median_us;
  std::optional<harness::ratio> speedup;  ///< Over the fastest peer.
};

struct timings {
  /// Refers to `runs`.
  explicit timings(std::span<const named_run> runs);

  std::vector<contender> contenders;  ///< The default, herald's others, then the peers.
  std::vector<sample> samples;
};

/// Samples that share a name.
struct group {
  std::string name;
  std::vector<sample> samples;
};

/// In order of first appearance.
std::vector<group> group_by(std::span<const sample> samples,
                            const std::function<std::string(const sample&)>& name_of);

}  // namespace herald::bench::report
