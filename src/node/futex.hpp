#pragma once

#include "base/simulation.hpp"

#ifdef HERALD_SIMULATED
#include <simgrid/semaphore.h>
#endif
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <ctime>

namespace herald::detail {

/// Lets ranks sleep until the last of them has taken a step. It lives in zeroed shared memory.
///
/// A sleeper counts itself and then looks at the steps. A rank publishes its step and then looks at the
/// count. All of that is in one total order, so either the sleeper sees all steps, or the last rank sees the
/// sleeper.
class alignas(64) futex {
 public:
  /// After a step. Unless a rank sleeps it only reads, so the cores do not fight over its cache line.
  template <class Complete>
  void wake_if(Complete complete) {
    if (std::atomic_ref{sleepers_}.load() == 0 || !complete()) return;
    std::atomic_ref{wakings_}.fetch_add(1);
    wake_all();
  }

  /// Sleeps unless `complete()`, and may wake early. False after a few milliseconds in vain, or a signal.
  template <class Complete>
  bool sleep_unless(Complete complete) {
    std::atomic_ref{sleepers_}.fetch_add(1);
    const std::uint32_t seen = std::atomic_ref{wakings_}.load();
    const bool woken = complete() || sleep(seen);
    std::atomic_ref{sleepers_}.fetch_sub(1);
    return woken;
  }

 private:
#ifdef HERALD_SIMULATED
  // Simulated ranks are coroutines of one process, and any call to SimGrid may switch between them.
  void wake_all() const {
    for (std::uint32_t left = sleepers_; left > 0 && semaphore_ != nullptr; --left)
      sg_sem_release(semaphore_);
  }
  bool sleep(std::uint32_t /*seen*/) {
    if (semaphore_ != nullptr) {
      sg_sem_acquire(semaphore_);
    } else if (sg_sem_t made = sg_sem_init(0); semaphore_ == nullptr) {
      semaphore_ = made;
    } else {
      sg_sem_destroy(made);
    }
    return true;
  }
  sg_sem_t semaphore_;
#else
  void wake_all() { syscall(SYS_futex, &wakings_, FUTEX_WAKE, INT_MAX); }
  bool sleep(std::uint32_t seen) {
    constexpr timespec limit{0, 4'000'000};
    return syscall(SYS_futex, &wakings_, FUTEX_WAIT, seen, &limit) == 0 || errno == EAGAIN;
  }
#endif

  std::uint32_t wakings_;
  std::uint32_t sleepers_;
};

}  // namespace herald::detail
