#pragma once

#include <herald/harness/contender.hpp>
#include <herald/harness/timing.hpp>

#include "harness/watchdog.hpp"
#include "harness/workload.hpp"
#include "harness/world.hpp"

#include <string>

namespace herald::harness {

/// Makes contenders play their rounds under the watchdog, and judges what they return.
class referee {
 public:
  /// Collective.
  referee(MPI_Comm comm, int delay_us, double timeout_seconds)
      : comm_{comm}, delay_us_{delay_us}, watchdog_{rank_in(comm), timeout_seconds} {}

  /// Private to the harness, so that no contender's stray message can meet the oracle's.
  MPI_Comm comm() const { return comm_; }
  watchdog& guard() { return watchdog_; }
  response& result() { return result_; }

  /// Makes one call, and says what is wrong with it on this rank. Communicates nothing else.
  std::string play(contender& player, const workload& work, const round& one);

  /// Plays all rounds back to back. Every rank learns the earliest fault, if there is one.
  std::string verify(contender& player, const workload& work);

 private:
  owned_comm comm_;
  int delay_us_;
  watchdog watchdog_;
  response result_;
};

}  // namespace herald::harness
