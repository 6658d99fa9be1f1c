// There are two references because machines change in two ways. A busy neighbour slows the instructions of
// which MPI's time is mostly made. A rank that is moved to a distant core slows the cache lines of which an
// exchange in shared memory is mostly made.

#include "harness/references.hpp"

#include "harness/oracle.hpp"
#include "harness/random.hpp"
#include "harness/world.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace herald::harness {
namespace {

class reference : public contender {
 protected:
  reference(std::string_view name, const workload& work) : contender{{std::string{name}}}, work_{work} {}

  const messages& expected(const request& in) const {
    return work_.rounds[in.round - work_.rounds[0].number].expected;
  }

  // The timed loop reads the result, as it does a contender's.
  static std::span<std::byte> room_for(std::size_t bytes, response& out) {
    const int sender = 0;
    return out.allocate({&sender, 1}, {&bytes, 1});
  }

 private:
  const workload& work_;
};

class plain_sends final : public reference {
 public:
  plain_sends(MPI_Comm comm, const workload& work) : reference{mpi_reference, work}, comm_{comm} {}

  void exchange(const request& in, response& out) override {
    send_plainly(comm_, in, expected(in), room_for(expected(in).offsets.back(), out), requests_);
    MPI_Barrier(comm_);
  }

 private:
  MPI_Comm comm_;
  std::vector<MPI_Request> requests_;
};

// Null on every rank unless all could map it.
std::shared_ptr<std::byte> map_shared(MPI_Comm comm, std::size_t bytes) {
  const std::string name = broadcast(comm, fmt::format("/herald-reference-{}", getpid()), 0);
  int file = rank_in(comm) == 0 ? shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600) : -1;
  const bool is_maker = file >= 0;
  const bool is_reserved =
      on_any_rank(comm, is_maker && posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0);
  if (is_reserved && !is_maker) file = shm_open(name.c_str(), O_RDWR, 0);
  void* const start =
      is_reserved ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (file >= 0) close(file);
  std::shared_ptr<std::byte> memory;
  if (start != MAP_FAILED)
    memory = {static_cast<std::byte*>(start), [bytes](std::byte* at) { munmap(at, bytes); }};
  if (on_any_rank(comm, memory == nullptr)) memory.reset();
  if (is_maker) shm_unlink(name.c_str());
  return memory;
}

// Each rank writes to one of its two slots, waits until all have, and reads its neighbour's.
class plain_copy final : public reference {
 public:
  plain_copy(MPI_Comm comm, const workload& work, bool oversubscribed)
      : reference{memory_reference, work},
        rank_{rank_in(comm)},
        ranks_{size_of(comm)},
        oversubscribed_{oversubscribed},
        slot_bytes_{std::max<std::size_t>(std::min(512 / ranks_, 64), 1) * 4096},
        memory_{map_shared(comm, 2 * slot_bytes_ * ranks_)} {}

  bool is_usable() const { return memory_ != nullptr; }

  void exchange(const request& in, response& out) override {
    ++calls_;
    // Stands for the checks and bookkeeping of a real call, whose time does not depend on the other cores.
    for (int step = 0; step < 16; ++step) busy_work_ = random_stream{busy_work_}.next();
    const std::size_t bytes = std::min(in.values.size(), slot_bytes_ - sizeof(header));
    header& own = slot_of(rank_);
    std::copy_n(in.values.data(), bytes, reinterpret_cast<std::byte*>(&own + 1));
    own.bytes = bytes;
    own.busy_work = busy_work_;
    // Release and acquire: the slot is written before its count is seen.
    std::atomic_ref{own.calls}.store(calls_, std::memory_order_release);
    for (int rank = 0; rank < ranks_; ++rank) {
      while (std::atomic_ref{slot_of(rank).calls}.load(std::memory_order_acquire) != calls_) {
        if (oversubscribed_) sched_yield();
      }
    }
    const header& theirs = slot_of((rank_ + 1) % ranks_);
    std::copy_n(reinterpret_cast<const std::byte*>(&theirs + 1), theirs.bytes,
                room_for(theirs.bytes, out).data());
  }

 private:
  struct header {
    std::uint64_t calls;
    std::size_t bytes;
    std::uint64_t busy_work;
  };

  header& slot_of(int rank) const {
    return *reinterpret_cast<header*>(memory_.get() + (2 * rank + calls_ % 2) * slot_bytes_);
  }

  int rank_;
  int ranks_;
  bool oversubscribed_;
  std::size_t slot_bytes_;
  std::shared_ptr<std::byte> memory_;
  std::uint64_t calls_ = 0;
  std::uint64_t busy_work_ = 0;
};

}  // namespace

contenders references_for(MPI_Comm comm, const workload& work, const machine& where) {
  contenders references{std::make_shared<plain_sends>(comm, work)};
  if (where.nodes != 1) return references;
  auto copy = std::make_shared<plain_copy>(comm, work, where.oversubscribed);
  if (copy->is_usable()) references.push_back(std::move(copy));
  return references;
}

}  // namespace herald::harness
