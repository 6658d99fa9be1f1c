#include "mpi/collectives/reduce_scatter.hpp"

#include <algorithm>

namespace herald::detail {

// Counter d is for the rank d places on. Each round hands all but the nearest block of counters to the
// ranks at the blocks' starts, until only this rank's own is left.
task splitting_reduce_scatter::run(std::span<const int> receivers, std::size_t& senders, agreement& agreed) {
  counts_.assign(ranks_.size, 0);
  for (const int receiver : receivers) counts_[ranks_.distance_to(receiver)] = 1;

  for (int left = ranks_.size; left > 1;) {
    const int block = (left + radix_ - 1) / radix_;
    const auto length = [&](int first) { return std::min(block, left - first); };
    for (int first = block; first < left; first += block) {
      const std::size_t size = length(first) * sizeof(counter);
      std::memcpy(round_.add(first, size), &counts_[first], size);
    }
    co_await round_.run(ranks_, agreed);
    round_.finish(agreed, [&](int first, const std::byte* part) {
      for (int i = 0; i < length(first); ++i) counts_[i] += load<counter>(part + i * sizeof(counter));
    });
    left = block;
  }
  senders = counts_[0];
}

task mpi_reduce_scatter::run(std::span<const int> receivers, std::size_t& senders, agreement& agreed) {
  std::ranges::fill(counts_, counter{agreed});
  for (const int receiver : receivers) counts_[receiver].sum = 1;
  mpi_.start("MPI_Ireduce_scatter_block", counts_.size() * sizeof own_,
             [this](MPI_Comm comm, MPI_Request* request) {
               return MPI_Ireduce_scatter_block(counts_.data(), &own_, 1, sum_.type, sum_.op, comm, request);
             });
  co_await mpi_.wait();
  agreed = own_.agreed;
  senders = own_.sum;
}

}  // namespace herald::detail
