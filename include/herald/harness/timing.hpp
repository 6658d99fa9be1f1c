#pragma once

#include <herald/detail/export.h>

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace herald::harness {

struct timing_plan {
  int repetitions = 9;
  std::size_t calls = 0;         ///< In each repetition. 0: as many as fill `batch_seconds`.
  double batch_seconds = 0.002;  ///< Long enough to hide the ranks' uneven start.
  std::size_t least_calls = 2;   ///< An adapted batch makes a multiple of this.
  std::size_t warmup_calls = 4;  ///< Untimed, before anything else.
  double late_us = 0;            ///< For exchanges: the last rank computes this long before each call.
  int most_repetitions = 0;  ///< Further repetitions follow, up to this many in all, while times are noisy.
  bool with_references = false;  ///< For exchanges: also times the references of `case_results`.
};

/// Microseconds per call. A repetition takes as long as its slowest rank.
struct timing {
  double median_us = 0;
  double min_us = 0;
  double mean_us = 0;
  double max_us = 0;
  double spread = 0;  ///< Interquartile range over the median.
  // Each rank's own median, over the ranks.
  double rank_min_us = 0;
  double rank_mean_us = 0;
  double rank_max_us = 0;
  int repetitions = 0;
  std::size_t calls = 0;  ///< In each repetition.
  // A confidence interval of the median, of at least 90% from five repetitions on. Both 0: there is none.
  double low_us = 0;
  double high_us = 0;
};

/// Makes that many calls, and returns the seconds that they took on this rank.
using batch = std::function<double(std::size_t calls)>;

/// The usual batch: `call()` in a loop, with the clock read only outside it.
template <class Call>
batch back_to_back(Call call) {
  return [call](std::size_t calls) mutable {
    const double start = MPI_Wtime();
    for (std::size_t i = 0; i < calls; ++i) call();
    return MPI_Wtime() - start;
  };
}

/// Times the contenders in turn within each repetition, so that a slow spell of the machine meets them all.
/// Batches last about equally long, and a barrier precedes each. Collective; every rank gets the same
/// figures.
HERALD_API std::vector<timing> measure(MPI_Comm comm, std::span<const batch> contenders,
                                       const timing_plan& plan = {});

}  // namespace herald::harness
