#pragma once

#include <sched.h>

#include <atomic>

namespace herald::detail {

/// Whether this rank shares its cores with more ranks than there are cores. Only waiting depends on it.
inline std::atomic<bool> oversubscribed = false;

enum class waiting_for {
  mpi,
  other_core,  ///< A write to shared memory by a rank that can run meanwhile.
  this_core,   ///< The same, by a rank that needs this core.
};

/// Decides, after a poll in vain, between polling again and yielding the core.
///
/// A rank with a core of its own never yields, as a busy thread beside it would take a whole time slice.
/// Otherwise it first polls for a few microseconds: some MPIs yield inside every poll, and others never do.
class backoff {
 public:
  /// True when the wait has been long enough to look after other things.
  bool pause(waiting_for reason) {
    constexpr int polls_in_a_turn = 48;
    constexpr unsigned yields_between_chores = 8;
    if (reason != waiting_for::this_core && ++polls_ < polls_in_a_turn) return false;
    polls_ = 0;
    if (!oversubscribed.load(std::memory_order_relaxed)) return true;  // Relaxed: only speed depends on it.
    sched_yield();
    return ++yields_ % yields_between_chores == 0;
  }

 private:
  int polls_ = 0;
  unsigned yields_ = 0;
};

}  // namespace herald::detail
