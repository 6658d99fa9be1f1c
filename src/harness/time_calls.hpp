#pragma once

#include <herald/harness/contender.hpp>
#include <herald/harness/results.hpp>
#include <herald/harness/timing.hpp>

#include "harness/referee.hpp"
#include "harness/workload.hpp"

#include <functional>
#include <span>

namespace herald::harness {

struct entrant {
  contender* player;
  result* outcome;
};

/// Times the entrants side by side on the workload's rounds, and fills in their results. `announce` hears of
/// each batch before it starts. Collective.
void time_calls(referee& judge, std::span<const entrant> entrants, const workload& work, timing_plan plan,
                const std::function<void(const contender&)>& announce);

}  // namespace herald::harness
