#pragma once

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
class alignas(64) bell {
 public:
  /// After a step. Unless a rank sleeps it only reads, so the cores do not fight over its cache line.
  template <class Complete>
  void ring_if(Complete complete) {
    if (std::atomic_ref{sleepers_}.load() == 0 || !complete()) return;
    std::atomic_ref{rings_}.fetch_add(1);
    syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX);
  }

  /// Sleeps unless `complete()`, and may wake early. False after a few milliseconds in vain, or a signal.
  template <class Complete>
  bool doze(Complete complete) {
    constexpr timespec limit{0, 4'000'000};
    std::atomic_ref{sleepers_}.fetch_add(1);
    const std::uint32_t seen = std::atomic_ref{rings_}.load();
    const bool woken =
        complete() || syscall(SYS_futex, &rings_, FUTEX_WAIT, seen, &limit) == 0 || errno == EAGAIN;
    std::atomic_ref{sleepers_}.fetch_sub(1);
    return woken;
  }

 private:
  std::uint32_t rings_;
  std::uint32_t sleepers_;
};

}  // namespace herald::detail
