#pragma once

#include "base/waiter.hpp"

#include <sched.h>

namespace herald::detail {

/// Decides, after a poll in vain, between polling again and giving way.
///
/// Yielding costs about a microsecond even with a core to oneself, so a rank first spins for a few. Polls
/// of MPI count for more: they take longer, and some MPIs yield inside them while others never do.
class patience {
 public:
  /// True when the wait has been long enough to look after other things.
  bool wait(waiting_for reason) {
    constexpr int budget = 1024;
    constexpr unsigned turns_between_chores = 16;
    spent_ += reason == waiting_for::this_core ? budget : reason == waiting_for::mpi ? budget / 64 : 2;
    if (spent_ < budget) return false;
    spent_ = 0;
    sched_yield();
    return reason != waiting_for::this_core || ++turns_ % turns_between_chores == 0;
  }

 private:
  int spent_ = 0;
  unsigned turns_ = 0;
};

}  // namespace herald::detail
