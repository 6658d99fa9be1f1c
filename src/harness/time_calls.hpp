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
/// each batch before it starts. Returns the references, if the plan asks for them. Collective.
std::vector<result> time_calls(referee& judge, std::span<const entrant> entrants, const workload& work,
                               const timing_plan& plan, const machine& where,
                               const std::function<void(const contender&)>& announce);

}  // namespace herald::harness
