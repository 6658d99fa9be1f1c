#pragma once

#include "base/waiter.hpp"

#include <sched.h>

namespace herald::detail {

/// Decides, after a poll in vain, between polling again and giving way.
///
/// Yielding costs about a microsecond even with a core to oneself, so a rank first polls for a few. That
/// also suits MPI: some yield inside every poll, where yielding again would lose a turn, and others never do.
class patience {
 public:
  /// True when the wait has been long enough to look after other things.
  bool wait(waiting_for reason) {
    constexpr int polls_in_a_turn = 48;
    constexpr unsigned turns_between_chores = 8;
    if (reason != waiting_for::this_core && ++polls_ < polls_in_a_turn) return false;
    polls_ = 0;
    sched_yield();
    return ++turns_ % turns_between_chores == 0;
  }

 private:
  int polls_ = 0;
  unsigned turns_ = 0;
};

}  // namespace herald::detail
