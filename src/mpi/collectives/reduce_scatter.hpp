#pragma once

// Reduce-scatters of P counters. Each rank adds 1 for each of its `receivers`, and gets its own counter's
// sum as `senders`. They also merge the agreements of all ranks.

#include "mpi/collectives/mpi_collective.hpp"
#include "mpi/collectives/shift_round.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace herald::detail {

/// Recursive splitting with a radix of up to 8, so one round on up to 8 ranks.
class splitting_reduce_scatter {
 public:
  explicit splitting_reduce_scatter(const group& ranks) : ranks_{ranks}, radix_{even_radix(ranks.size, 8)} {}

  task run(std::span<const int> receivers, std::size_t& senders, agreement& agreed);

 private:
  using counter = std::uint32_t;

  const group& ranks_;
  int radix_;
  std::vector<counter> counts_;
  shift_round round_;
};

/// By MPI_Ireduce_scatter_block.
class mpi_reduce_scatter {
 public:
  explicit mpi_reduce_scatter(const group& ranks) : mpi_{ranks.comm}, counts_(ranks.size) {}

  task run(std::span<const int> receivers, std::size_t& senders, agreement& agreed);

 private:
  using counter = agreement_and_sum;

  mpi_collective mpi_;
  mpi_reduction<counter> sum_;
  std::vector<counter> counts_;
  counter own_;
};

}  // namespace herald::detail
