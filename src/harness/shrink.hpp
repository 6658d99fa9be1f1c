#pragma once

#include "harness/referee.hpp"
#include "harness/saved_case.hpp"
#include "harness/workload.hpp"

#include <optional>

namespace herald::harness {

/// Looks for a small case on which `player` still fails. Nothing, if the fault does not come back.
/// Collective.
std::optional<saved_case> shrink(referee& judge, contender& player, const workload& failing);

}  // namespace herald::harness
