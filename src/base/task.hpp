#pragma once

#include <coroutine>
#include <cstddef>
#include <utility>

namespace herald::detail {

/// A piece of a call, written as a coroutine so that blocking and non-blocking calls share it.
/// It starts at once and runs until it has to wait. Errors travel in the agreement, never as exceptions.
class [[nodiscard]] task {
 public:
  struct promise_type {
    struct resume_caller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> finished) const noexcept {
        const std::coroutine_handle<> next = finished.promise().caller;
        return next ? next : std::noop_coroutine();
      }
    };

    task get_return_object() { return task{std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() const noexcept { return {}; }
    resume_caller final_suspend() const noexcept { return {}; }
    void return_void() const {}
    [[noreturn]] void unhandled_exception() const noexcept;

    // Frames are pooled, so a call allocates nothing in steady state.
    static void* operator new(std::size_t size);
    static void operator delete(void* frame, std::size_t size) noexcept;

    std::coroutine_handle<> caller;
  };

  /// A task with nothing to do.
  task() = default;
  task(task&& other) noexcept : frame_{std::exchange(other.frame_, {})} {}
  task& operator=(task&& other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~task() {
    if (frame_) frame_.destroy();
  }

  bool done() const { return !frame_ || frame_.done(); }

  bool await_ready() const { return done(); }
  void await_suspend(std::coroutine_handle<> caller) const { frame_.promise().caller = caller; }
  void await_resume() const {}

 private:
  explicit task(std::coroutine_handle<promise_type> frame) : frame_{frame} {}

  std::coroutine_handle<promise_type> frame_;
};

template <class Next>
[[gnu::noinline]] task await_then(task first, Next next) {
  co_await first;
  task second = next();
  co_await second;
}

/// Runs `first`, then the task that `next` returns. Unlike a coroutine it needs no frame unless `first` has
/// to wait, which matters where a whole call takes a tenth of a microsecond.
template <class Next>
task then(task first, Next next) {
  return first.done() ? next() : await_then(std::move(first), next);
}

}  // namespace herald::detail
