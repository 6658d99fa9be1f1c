#pragma once

// What to bundle between nodes, and how the bundles cross.

#include "algorithms/node/crossing.hpp"
#include "algorithms/node/placement.hpp"
#include "base/verdict.hpp"

namespace herald::detail {

/// The most that a rank on node `here` bundles for each of its receivers, of which there is at least one.
std::size_t bundled_bytes(const placement& nodes, int here, std::size_t receivers);

/// The same on all ranks.
crossing::method best_crossing(const placement& nodes, const verdict& previous);

}  // namespace herald::detail
