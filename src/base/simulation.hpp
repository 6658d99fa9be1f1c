#pragma once

// Under SimGrid, computation takes no simulated time. So that shared memory is not free there, herald charges
// for its use. bench/shared_memory_costs.cpp measures the charges.

#ifdef HERALD_SIMULATED
#include <simgrid/actor.h>
#endif

#include <cstddef>

namespace herald::detail {

#ifdef HERALD_SIMULATED
inline constexpr bool simulated = true;
#else
inline constexpr bool simulated = false;
#endif

struct shared_memory_work {
  std::size_t steps = 0;
  std::size_t slots_read = 0;
  std::size_t bytes_copied = 0;
};

inline void charge_simulated_time([[maybe_unused]] const shared_memory_work& work) {
#ifdef HERALD_SIMULATED
  sg_actor_sleep_for(static_cast<double>(work.steps) * 260e-9 + static_cast<double>(work.slots_read) * 21e-9 +
                     static_cast<double>(work.bytes_copied) * 0.15e-9);
#endif
}

}  // namespace herald::detail
