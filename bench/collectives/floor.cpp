// What the machine itself can do: one-sided transfers on MPI windows, plain copies, and allocation.
// Rank 0 does the transfers and copies. A remote one reaches the last rank, and the others wait.

#include "collectives/workload.hpp"
#include "harness/world.hpp"

#include <cstring>
#include <memory>

namespace herald::bench {
namespace {

constexpr const char* no_window = "MPI gives no window on these ranks";

// Collective, as is its destruction. It is open to access by all ranks while it lives.
class window {
 public:
  window(MPI_Comm comm, std::size_t bytes) {
    // A failure must come back as a code, but only here.
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    const int status =
        MPI_Win_allocate(static_cast<MPI_Aint>(bytes), 1, MPI_INFO_NULL, comm, &base_, &handle_);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
    if (harness::on_any_rank(comm, status != MPI_SUCCESS)) handle_ = MPI_WIN_NULL;
    if (exists()) MPI_Win_lock_all(MPI_MODE_NOCHECK, handle_);
  }
  window(const window&) = delete;
  window& operator=(const window&) = delete;
  ~window() {
    if (!exists()) return;
    MPI_Win_unlock_all(handle_);
    MPI_Win_free(&handle_);
  }

  bool exists() const { return handle_ != MPI_WIN_NULL; }
  MPI_Win handle() const { return handle_; }
  std::byte* base() const { return base_; }

  /// Makes every rank's writes so far visible to all.
  void settle(MPI_Comm comm) const {
    MPI_Win_sync(handle_);
    MPI_Barrier(comm);
    MPI_Win_sync(handle_);
  }

 private:
  MPI_Win handle_ = MPI_WIN_NULL;
  std::byte* base_ = nullptr;
};

enum class transfer { get, put, copy };

// The target's window has slots of a source half and a landing half. A copy lands in rank 0's own window.
workload transfer_case(transfer kind, bool remote, int in_flight, const request& job) {
  const int target = remote ? job.ranks - 1 : 0;
  const std::size_t half = in_flight * job.bytes;
  const std::size_t slots = slots_for(job.cold_bytes, 2 * half);
  workload made{.in_bytes = half, .out_bytes = half, .own_bytes = slots * 2 * half, .moved_bytes = half};
  if (remote && job.ranks < 2) made.skipped = "it needs two ranks";
  if (!made.skipped.empty() || made.own_bytes > job.memory_bytes) return made;

  const bool takes_part = job.rank == 0 || job.rank == target;
  const auto shared = std::make_shared<window>(job.comm, takes_part ? made.own_bytes : 0);
  if (!shared->exists()) return {.skipped = no_window};
  for (std::size_t slot = 0; takes_part && slot < slots; ++slot) {
    fill_input(job.rank, {shared->base() + slot * 2 * half, half});
    std::memset(shared->base() + slot * 2 * half + half, 0, half);
  }
  shared->settle(job.comm);

  made.floor.call = [=](const site& at) {
    if (job.rank != 0) return at.out;
    const auto source = static_cast<MPI_Aint>(at.slot % slots * 2 * half);
    const auto landing = static_cast<MPI_Aint>(source + half);
    std::byte* const local = kind == transfer::copy ? shared->base() + landing : at.out.data();
    for (MPI_Aint i = 0, count = job.count(); i < in_flight; ++i) {
      if (kind == transfer::put) {
        MPI_Put(at.in.data() + i * count, job.count(), MPI_BYTE, target, landing + i * count, job.count(),
                MPI_BYTE, shared->handle());
      } else {
        MPI_Get(local + i * count, job.count(), MPI_BYTE, target, source + i * count, job.count(), MPI_BYTE,
                shared->handle());
      }
    }
    MPI_Win_flush(target, shared->handle());
    return at.out;
  };
  made.check = [=](const trial& call, int) {
    const delivery got = call();
    shared->settle(job.comm);
    if (job.rank != (kind == transfer::put ? target : 0)) return std::string{};
    const piece sent{kind == transfer::put ? 0 : target, 0, half};
    return difference(kind == transfer::get ? got : delivery{shared->base() + half, half}, {&sent, 1});
  };
  return made;
}

workload copy_case(void* (*copy)(void*, const void*, std::size_t), const request& job) {
  workload made{.in_bytes = job.bytes, .out_bytes = job.bytes, .moved_bytes = job.bytes};
  made.floor.call = [copy, rank = job.rank](const site& at) {
    if (rank == 0) copy(at.out.data(), at.in.data(), at.in.size());
    return at.out;
  };
  made.check = [job](const trial& call, int) {
    const piece whole{0, 0, job.bytes};
    const delivery got = call();
    return job.rank == 0 ? difference(got, {&whole, 1}) : "";
  };
  return made;
}

// Every rank allocates the size of the case. One of the two halves is timed.
workload allocation_case(bool time_release, const request& job) {
  if (!window{job.comm, 1}.exists()) return {.skipped = no_window};
  struct state {
    MPI_Win handle = MPI_WIN_NULL;
    MPI_Aint granted = -1;
  };
  const auto kept = std::make_shared<state>();
  const auto allocate = [kept, job] {
    void* base = nullptr;
    MPI_Win_allocate(job.count(), 1, MPI_INFO_NULL, job.comm, &base, &kept->handle);
    MPI_Aint* size = nullptr;
    int known = 0;
    MPI_Win_get_attr(kept->handle, MPI_WIN_SIZE, &size, &known);
    kept->granted = known != 0 ? *size : -1;
  };
  const auto release = [kept] { MPI_Win_free(&kept->handle); };

  workload made{.own_bytes = job.bytes};
  if (time_release) {
    made.floor = {.call = [release](const site&) { return release(), delivery{}; }, .before = allocate};
  } else {
    made.floor = {.call = [allocate](const site&) { return allocate(), delivery{}; }, .after = release};
  }
  made.check = [kept, job](const trial& call, int) -> std::string {
    call();
    if (kept->granted < job.count()) return "the window is smaller than was asked";
    return kept->handle == MPI_WIN_NULL ? "" : "the window was not released";
  };
  return made;
}

}  // namespace

std::vector<benchmark> floor_benchmarks() {
  constexpr int non_blocking_transfers = 4;
  std::vector<benchmark> all;
  for (const auto& [name, kind] :
       {std::pair{"get", transfer::get}, {"put", transfer::put}, {"copy", transfer::copy}}) {
    for (const bool remote : {false, true}) {
      for (const int in_flight : {1, non_blocking_transfers}) {
        all.push_back(
            {std::string{name} + (remote ? "-remote" : "-local") + (in_flight > 1 ? "-nonblocking" : ""),
             std::bind_front(transfer_case, kind, remote, in_flight)});
      }
    }
  }
  all.push_back({"memcpy", std::bind_front(copy_case, std::memcpy)});
  all.push_back({"memmove", std::bind_front(copy_case, std::memmove)});
  all.push_back({"allocate", std::bind_front(allocation_case, false)});
  all.push_back({"release", std::bind_front(allocation_case, true)});
  return all;
}

}  // namespace herald::bench
