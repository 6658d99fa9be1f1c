#include "mpi/collectives/alltoall.hpp"

#include <algorithm>

namespace herald::detail {

// Inside, slot d is for the rank d places on. Each round moves every slot by one digit of its distance, so
// that slot d ends up holding what the rank d places back sent.
task bruck_alltoall::run(std::span<alltoall_slot> slots, agreement& agreed) {
  const std::int64_t size = ranks_.size;
  std::ranges::rotate(slots, slots.begin() + ranks_.rank);

  for (std::int64_t stride = 1; stride < size; stride *= radix_) {
    // Visits the runs of slots whose distance has the same digit as `first` in this round.
    const auto for_runs = [&](std::int64_t first, auto visit) {
      for (; first < size; first += stride * radix_)
        visit(&slots[first], std::min(stride, size - first) * sizeof slots[0]);
    };
    for (auto distance = stride; distance < std::min(stride * radix_, size); distance += stride) {
      std::size_t total = 0;
      for_runs(distance, [&](const void*, std::size_t bytes) { total += bytes; });
      std::byte* part = round_.add(static_cast<int>(distance), total);
      for_runs(distance, [&](const void* run, std::size_t bytes) {
        std::memcpy(std::exchange(part, part + bytes), run, bytes);
      });
    }
    co_await round_.run(ranks_, agreed);
    round_.finish(agreed, [&](int distance, const std::byte* part) {
      for_runs(distance, [&](void* run, std::size_t bytes) {
        std::memcpy(run, std::exchange(part, part + bytes), bytes);
      });
    });
  }

  std::ranges::reverse(slots.first(ranks_.rank + 1));
  std::ranges::reverse(slots.subspan(ranks_.rank + 1));
}

task mpi_alltoall::run(std::span<alltoall_slot> slots, agreement& agreed) {
  constexpr int block = sizeof(agreement) + sizeof(alltoall_slot);
  std::byte* place = out_.reset(slots.size() * block);
  for (const alltoall_slot& slot : slots) place = store(store(place, agreed), slot);
  in_.reset(out_.size());
  mpi_.start("MPI_Ialltoall", out_.size(), [this](MPI_Comm comm, MPI_Request* request) {
    return MPI_Ialltoall(out_.data(), block, MPI_BYTE, in_.data(), block, MPI_BYTE, comm, request);
  });
  co_await mpi_.wait();

  for (std::size_t rank = 0; rank < slots.size(); ++rank) {
    agreed.merge(load<agreement>(&in_[rank * block]));
    slots[rank] = load<alltoall_slot>(&in_[rank * block + sizeof(agreement)]);
  }
  out_.release();
  in_.release();
}

}  // namespace herald::detail
