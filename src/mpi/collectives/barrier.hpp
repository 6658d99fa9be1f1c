#pragma once

// Non-blocking barriers that merge the agreements of all ranks: `start(own)`, `test()`, then `total()`.

#include "base/agreement.hpp"
#include "mpi/collectives/allreduce.hpp"
#include "mpi/collectives/mpi_collective.hpp"

namespace herald::detail {

/// By point-to-point messages.
using tree_barrier = allreduce<agreement>;

/// By MPI_Iallreduce, since MPI_Ibarrier can carry nothing.
class mpi_barrier {
 public:
  explicit mpi_barrier(const group& ranks) : mpi_{ranks.comm} {}

  void start(const agreement& own) {
    own_ = own;
    mpi_.start("MPI_Iallreduce", sizeof own, [this](MPI_Comm comm, MPI_Request* request) {
      return MPI_Iallreduce(&own_, &total_, 1, merge_.type, merge_.op, comm, request);
    });
  }
  bool test() { return mpi_.test(); }
  const agreement& total() const { return total_; }

 private:
  mpi_collective mpi_;
  mpi_reduction<agreement> merge_;
  agreement own_;
  agreement total_;
};

}  // namespace herald::detail
