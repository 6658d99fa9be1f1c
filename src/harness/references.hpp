#pragma once

#include <herald/harness/contender.hpp>
#include <herald/harness/results.hpp>

#include "harness/workload.hpp"

#include <mpi.h>

namespace herald::harness {

/// Plain ways to move the workload's bytes, which tell how fast the machine is just now. They refer to
/// `work`. Baselines hold their times, so what they do must never change. Collective.
contenders references_for(MPI_Comm comm, const workload& work, const machine& where);

}  // namespace herald::harness
