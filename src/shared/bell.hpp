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
/// Each side writes its word and then reads the other's, all in one total order. So either the last rank sees
/// a sleeper and wakes it, or that sleeper sees the step complete.
class alignas(64) bell {
 public:
  /// Each of `ranks` ranks rings after each of its steps, which count from 1 and may wrap.
  void ring(std::uint32_t step, std::uint32_t ranks) {
    if (std::atomic_ref{rings_}.fetch_add(1) + 1 == step * ranks && std::atomic_ref{sleepers_}.load() != 0) {
      syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX);
    }
  }

  /// Sleeps unless `complete()`, and may wake early. False if nobody woke it within a few milliseconds.
  template <class Complete>
  bool doze(Complete complete) {
    constexpr timespec limit{0, 4'000'000};
    std::atomic_ref{sleepers_}.fetch_add(1);
    const std::uint32_t seen = std::atomic_ref{rings_}.load();
    const bool woken =
        complete() || syscall(SYS_futex, &rings_, FUTEX_WAIT, seen, &limit) == 0 || errno != ETIMEDOUT;
    std::atomic_ref{sleepers_}.fetch_sub(1);
    return woken;
  }

 private:
  std::uint32_t rings_;
  std::uint32_t sleepers_;
};

}  // namespace herald::detail
