#pragma once

#include <cstddef>

namespace herald::detail {

/// How a communicator lies on the machine, as far as its notifier knows. The same on every rank.
struct topology {
  int nodes = 0;               ///< 0: not known, as under most named algorithms.
  int ranks_per_node = 0;      ///< Non-zero if every node holds this many consecutive ranks.
  std::size_t step_bytes = 0;  ///< Shared memory: what a rank can publish in one step. Otherwise 0.

  bool shares_memory() const { return nodes == 1 && step_bytes != 0; }
};

}  // namespace herald::detail
