#pragma once

#include <coroutine>
#include <functional>

namespace herald::detail {

/// Tells whoever drives a task how best to pass the time.
enum class waiting_for {
  mpi,
  other_core,  ///< A write to shared memory by a rank that can run meanwhile.
  this_core,   ///< The same, by a rank that needs this core.
};

/// Where a communicator's running task sleeps. Tasks wait by `while (!ready()) co_await pause();`.
class waiter {
 public:
  struct pause_point : std::suspend_always {
    waiter* owner;
    void await_suspend(std::coroutine_handle<> sleeper) const noexcept { owner->sleeper_ = sleeper; }
  };

  pause_point pause(waiting_for what = waiting_for::mpi) {
    reason_ = what;
    return {{}, this};
  }

  void resume() const { sleeper_.resume(); }
  waiting_for reason() const { return reason_; }

  /// Marks a point at which a late rank could expose a race.
  void stage() const {
    if (before_stage != nullptr) [[unlikely]]
      (*before_stage)();
  }

  const std::function<void()>* before_stage = nullptr;
  bool mpi_is_busy = false;  ///< Transfers of this call need progress, so a wait is slow to sleep.
  bool blocking = true;      ///< The caller is waiting for the task, which may therefore wait too.

 private:
  std::coroutine_handle<> sleeper_;
  waiting_for reason_ = waiting_for::mpi;
};

}  // namespace herald::detail
