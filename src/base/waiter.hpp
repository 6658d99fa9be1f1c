#pragma once

#include "base/backoff.hpp"
#include "base/task.hpp"

#include <coroutine>
#include <functional>
#include <vector>

namespace herald::detail {

/// Where a communicator's running task is suspended. Tasks wait by `while (!ready()) co_await pause();`.
class waiter {
 public:
  struct pause_point : std::suspend_always {
    waiter* owner;
    void await_suspend(std::coroutine_handle<> task) const noexcept { owner->suspended_ = task; }
  };

  pause_point pause(waiting_for what = waiting_for::mpi) {
    reason_ = what;
    return {{}, this};
  }

  void resume() const { suspended_.resume(); }
  waiting_for reason() const { return reason_; }

  /// Marks a point at which a late rank could expose a race.
  void stage() const {
    if (before_stage != nullptr) [[unlikely]]
      (*before_stage)();
  }

  const std::function<void()>* before_stage = nullptr;
  bool mpi_is_busy = false;             ///< Transfers of this call need progress, so a wait is slow to sleep.
  bool blocking = true;                 ///< The caller is waiting for the task, which may therefore wait too.
  std::vector<int>* missing = nullptr;  ///< If set, a poll that fails lists the ranks that it waits for.

 private:
  std::coroutine_handle<> suspended_;
  waiting_for reason_ = waiting_for::mpi;
};

template <class Ready, class Reason>
[[gnu::noinline]] task suspend_until(waiter& driver, Ready ready, Reason reason) {
  do {
    co_await driver.pause(reason());
  } while (!ready());
}

/// Polls `ready` until it holds. Suspending touches code and memory that a rank which shares its core must
/// fetch afresh in every turn, so a blocking call polls right here until other things need looking after.
template <class Ready, class Reason>
task until(waiter& driver, Ready ready, Reason reason) {
  for (backoff idle; !ready();) {
    if (!driver.blocking || idle.pause(reason())) return suspend_until(driver, ready, reason);
  }
  return {};
}

template <class Ready>
task until(waiter& driver, Ready ready) {
  return until(driver, ready, [] { return waiting_for::mpi; });
}

}  // namespace herald::detail
