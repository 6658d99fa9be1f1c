#include "helpers/halo/core.hpp"

#include "pipeline/schedule.hpp"

#include "pipeline/communicator.hpp"

namespace herald::detail {

halo_core::halo_core(const notifier& n)
    : comm{state_of(n)->home->drained().comm.handle},
      rank{n.rank()},
      chunk_bytes{state_of(n)->settings.chunk_bytes},
      n_{n},
      tally_{&state_of(n)->tally} {
  static std::atomic<int> next = 32768;
  tag = next++;
}

bool halo_core::is_open() const { return state_of(n_)->home->is_open(); }

bool halo_core::shares_memory_with(int /*peer*/) const { return layout_of(*state_of(n_)).shares_memory(); }

void halo_core::tend() const {
  advance_own();
  state_of(n_)->home->attend_to_others(nullptr);
}

}  // namespace herald::detail
