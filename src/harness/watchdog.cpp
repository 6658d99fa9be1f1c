#include "harness/watchdog.hpp"

#include "harness/world.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace herald::harness {

watchdog::watchdog(int rank, double timeout_seconds) : rank_{rank}, timeout_seconds_{timeout_seconds} {
  // The simulator runs ranks one at a time in its own clock, and reports a deadlock itself.
  if (timeout_seconds > 0 && !simulated) watcher_ = std::thread{[this] { watch(); }};
}

watchdog::~watchdog() {
  if (!watcher_.joinable()) return;
  {
    const std::lock_guard lock{mutex_};
    done_ = true;
  }
  wake_.notify_one();
  watcher_.join();
}

void watchdog::begin(std::string activity, std::string advice) {
  const std::lock_guard lock{mutex_};
  activity_ = std::move(activity);
  advice_ = std::move(advice);
  move_to(no_call);
}

std::string watchdog::report() const {
  const std::int64_t place = place_.load(std::memory_order_relaxed);
  std::string state = fmt::format("is stuck in round {} of", place);
  if (place == timed_calls) state = "is stuck in the timed calls of";
  if (place == no_call) state = "is in no call, and waits for the others in";
  return fmt::format("herald: no progress for {:g} s: rank {} {} {}\n{}", timeout_seconds_, rank_, state,
                     activity_, rank_ == 0 && !advice_.empty() ? advice_ + '\n' : "");
}

void watchdog::watch() {
  const std::chrono::duration<double> interval{std::min(timeout_seconds_ / 8, 1.0)};
  std::unique_lock lock{mutex_};
  std::uint64_t seen = 0;
  // Counting intervals, not clock time, spares a job that was suspended.
  for (double idle_seconds = 0;
       idle_seconds < timeout_seconds_ + extra_seconds_.load(std::memory_order_relaxed);) {
    if (wake_.wait_for(lock, interval, [this] { return done_; })) return;
    const std::uint64_t moves = moves_.load(std::memory_order_relaxed);
    idle_seconds = moves == seen ? idle_seconds + interval.count() : 0;
    seen = moves;
  }
  std::fputs(report().c_str(), stderr);
  // The launcher ends all ranks when the first one exits, so the others get time to report.
  std::this_thread::sleep_for(3 * interval);
  std::_Exit(1);
}

}  // namespace herald::harness
