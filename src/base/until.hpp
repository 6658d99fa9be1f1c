#pragma once

#include "base/patience.hpp"
#include "base/task.hpp"
#include "base/waiter.hpp"

namespace herald::detail {

template <class Ready, class Obstacle>
[[gnu::noinline]] task sleep_until(waiter& driver, Ready ready, Obstacle obstacle) {
  do {
    co_await driver.pause(obstacle());
  } while (!ready());
}

/// Polls `ready` until it holds. Going to sleep touches code and memory that a rank which shares its core
/// must fetch afresh in every turn, so a blocking call polls right here until other things need looking
/// after.
template <class Ready, class Obstacle>
task until(waiter& driver, Ready ready, Obstacle obstacle) {
  for (patience idle; !ready();) {
    if (!driver.blocking || idle.wait(obstacle())) return sleep_until(driver, ready, obstacle);
  }
  return {};
}

template <class Ready>
task until(waiter& driver, Ready ready) {
  return until(driver, ready, [] { return waiting_for::mpi; });
}

}  // namespace herald::detail
