#include "base/task.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <new>

namespace herald::detail {
namespace {

// One frame size serves all of a call's tasks; only set-up and error paths need more.
constexpr std::size_t frame_size = 512;

struct frame_pool {
  std::array<void*, 16> spare;
  std::size_t count;
  std::size_t capacity;  // Zero until the thread has arranged to empty the pool, and again afterwards.
};
constinit thread_local frame_pool pool{};

// Apart from the pool, because reaching a thread-local that has a destructor costs a check every time.
struct pool_keeper {
  // Stocked at once: how many frames a call needs depends on where it has to wait, and so on timing.
  pool_keeper() {
    pool.capacity = pool.spare.size();
    while (pool.count < pool.capacity) pool.spare[pool.count++] = operator new(frame_size);
  }
  ~pool_keeper() {
    pool.capacity = 0;
    while (pool.count > 0) operator delete(pool.spare[--pool.count]);
  }
};

[[gnu::noinline]] void* new_frame(std::size_t size) {
  thread_local const pool_keeper keeper;
  return operator new(std::max(size, frame_size));
}

}  // namespace

[[gnu::noinline]] void* task::promise_type::operator new(std::size_t size) {
  return size <= frame_size && pool.count > 0 ? pool.spare[--pool.count] : new_frame(size);
}

[[gnu::noinline]] void task::promise_type::operator delete(void* frame, std::size_t size) noexcept {
  if (size <= frame_size && pool.count < pool.capacity) {
    pool.spare[pool.count++] = frame;
  } else {
    ::operator delete(frame);
  }
}

void task::promise_type::unhandled_exception() const noexcept { fail_on_exception(); }

[[gnu::noinline]] void fail_on_exception() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    fail("out of memory in the middle of a call");
  } catch (const std::exception& cause) {
    fail("exception in the middle of a call", cause.what());
  } catch (...) {
    fail("exception in the middle of a call");
  }
}

}  // namespace herald::detail
