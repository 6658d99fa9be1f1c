#include "helpers/halo/core.hpp"

#include <herald/detail/schedule.hpp>

#include "pipeline/context.hpp"

#include <sys/shm.h>

namespace herald::detail {

std::optional<shared_segment> shared_segment::create(std::size_t bytes) {
  const int id = shmget(IPC_PRIVATE, bytes, 0600);
  if (id < 0) return {};
  std::optional<shared_segment> made = attach({id});
  shmctl(id, IPC_RMID, nullptr);
  return made;
}

std::optional<shared_segment> shared_segment::attach(const address& where) {
  void* const memory = shmat(where.id, nullptr, 0);
  if (reinterpret_cast<std::intptr_t>(memory) == -1) return {};
  shared_segment attached;
  attached.memory_ = {static_cast<std::byte*>(memory), shmdt};
  attached.where_ = where;
  return attached;
}

halo_core::halo_core(const notifier& n)
    : comm{state_of(n)->home->drained().link.comm},
      rank{n.rank()},
      chunk_bytes{state_of(n)->settings.chunk_bytes},
      n_{n},
      tally_{&state_of(n)->tally} {
  static std::atomic<int> next = 32768;
  tag = next++;
}

bool halo_core::is_open() const { return state_of(n_)->home->core() != nullptr; }

bool halo_core::shares_memory_with(int /*peer*/) const { return layout_of(n_).shares_memory(); }

void halo_core::tend() const {
  int found = 0;
  check(MPI_Iprobe(rank, *tag, comm, &found, MPI_STATUS_IGNORE), "MPI_Iprobe");
  advance_own();
  context::advance_all_but(nullptr);
}

}  // namespace herald::detail
