#pragma once

// All-to-alls of one small slot for each pair of ranks. Before `run`, slot r is for rank r; afterwards it is
// from rank r, and the agreements of all ranks are merged.

#include "mpi/collectives/mpi_collective.hpp"
#include "mpi/collectives/shift_round.hpp"

#include <array>
#include <span>

namespace herald::detail {

/// Its size depends on no argument of a call, so ranks that disagree about those still match.
struct alltoall_slot {
  std::uint8_t mark = 0;
  std::array<std::byte, 8> data{};
};

/// Bruck's algorithm with a radix of up to 8, so one round on up to 8 ranks.
class bruck_alltoall {
 public:
  explicit bruck_alltoall(const group& ranks) : ranks_{ranks}, radix_{even_radix(ranks.size, 8)} {}

  task run(std::span<alltoall_slot> slots, agreement& agreed);

 private:
  const group& ranks_;
  int radix_;
  shift_round round_;
};

/// By MPI_Ialltoall.
class mpi_alltoall {
 public:
  explicit mpi_alltoall(const group& ranks) : mpi_{ranks.comm} {}

  task run(std::span<alltoall_slot> slots, agreement& agreed);

 private:
  mpi_collective mpi_;
  byte_buffer out_;
  byte_buffer in_;
};

}  // namespace herald::detail
