#include "mpi/window.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <random>

namespace herald::detail {

struct counter_window::state {
  MPI_Win handle = MPI_WIN_NULL;
  bool unused = false;  // This rank has finished with it.

  void free() {
    check(MPI_Win_unlock_all(handle), "MPI_Win_unlock_all");
    check(MPI_Win_free(&handle), "MPI_Win_free");
  }
};

namespace {

struct window_list {
  std::mutex lock;
  std::map<std::int64_t, std::shared_ptr<counter_window::state>> by_id;  // Ids are the same on all ranks.
  bool finalizing = false;
};

window_list& all_windows() {
  static window_list& windows = *new window_list;
  return windows;
}

std::int64_t max_over(const private_comm& comm, std::int64_t value) {
  check(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, comm.handle), "MPI_Allreduce");
  return value;
}

bool on_all_ranks(const private_comm& comm, bool holds) { return max_over(comm, holds ? 0 : 1) == 0; }

bool is_on_one_node(const private_comm& comm) {
  MPI_Comm node = MPI_COMM_NULL;
  int size = 0;
  check(MPI_Comm_split_type(comm.handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
        "MPI_Comm_split_type");
  check(MPI_Comm_size(node, &size), "MPI_Comm_size");
  check(MPI_Comm_free(&node), "MPI_Comm_free");
  return size == comm.size;
}

bool lies_within(MPI_Win window, const private_comm& comm) {
  std::array<MPI_Group, 3> groups{};
  auto& [theirs, ours, both] = groups;
  int size = 0;
  check(MPI_Win_get_group(window, &theirs), "MPI_Win_get_group");
  check(MPI_Comm_group(comm.handle, &ours), "MPI_Comm_group");
  check(MPI_Group_union(ours, theirs, &both), "MPI_Group_union");
  check(MPI_Group_size(both, &size), "MPI_Group_size");
  for (MPI_Group& each : groups) check(MPI_Group_free(&each), "MPI_Group_free");
  return size == comm.size;
}

// One by one, as any rank proposes them. All ranks of such a window are here.
void free_unused_windows(const private_comm& comm) {
  window_list& windows = all_windows();
  for (std::int64_t below = INT64_MAX;;) {
    std::int64_t proposed = 0;
    std::unique_lock guard{windows.lock};
    for (const auto& [id, window] : windows.by_id) {
      if (id < below && window->unused && lies_within(window->handle, comm)) proposed = id;
    }
    guard.unlock();
    below = max_over(comm, proposed);
    if (below == 0) return;

    guard.lock();
    const bool in_use = windows.by_id.contains(below) && !windows.by_id[below]->unused;
    guard.unlock();
    if (!on_all_ranks(comm, !in_use)) continue;
    guard.lock();
    const auto entry = windows.by_id.extract(below);
    guard.unlock();
    if (entry) entry.mapped()->free();
  }
}

}  // namespace

counter_window::counter_window(const private_comm& comm) : state_{std::make_shared<state>()} {
  if (!on_all_ranks(comm, !all_windows().finalizing && world_rank() >= 0)) return;
  free_unused_windows(comm);

  // MPICH 4.0 misplaces a node's windows unless their size is a multiple of 16 bytes.
  constexpr int words = 4;
  int* memory = nullptr;
  MPI_Win made = MPI_WIN_NULL;
  // A window that only some ranks got is left alone, because freeing it is collective.
  const auto all_get = [&](auto allocate) {
    return on_all_ranks(comm, allocate(words * sizeof(int), sizeof(int), MPI_INFO_NULL, comm.handle,
                                       static_cast<void*>(&memory), &made) == MPI_SUCCESS);
  };
  // On one node, Open MPI 4's plain windows can hang when both halves of a split make theirs at once.
  if (!(is_on_one_node(comm) && all_get(MPI_Win_allocate_shared)) && !all_get(MPI_Win_allocate)) return;
  state_->handle = made;
  check(MPI_Win_set_errhandler(made, MPI_ERRORS_RETURN), "MPI_Win_set_errhandler");
  check(MPI_Win_lock_all(MPI_MODE_NOCHECK, made), "MPI_Win_lock_all");

  // Windows made at once on both halves of a split can end up in the same memory, so each is signed.
  std::random_device random;
  const int signature = static_cast<int>(random());
  std::ranges::copy(std::array<int, words>{0, 0, 0, signature}, memory);
  check(MPI_Win_sync(made), "MPI_Win_sync");
  const std::int64_t id =
      max_over(comm, comm.rank == 0 ? std::uniform_int_distribution<std::int64_t>{1}(random) : 0);
  if (!on_all_ranks(comm, memory[words - 1] == signature)) {
    state_->free();
    return;
  }
  const std::scoped_lock guard{all_windows().lock};
  all_windows().by_id[id] = state_;
}

counter_window::~counter_window() {
  const std::scoped_lock guard{all_windows().lock};
  state_->unused = true;
}

MPI_Win counter_window::handle() const { return state_->handle; }

void counter_window::free_all() {
  all_windows().finalizing = true;
  for (const auto& [id, window] : std::exchange(all_windows().by_id, {})) window->free();
}

}  // namespace herald::detail
