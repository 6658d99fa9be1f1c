#pragma once

#include "../../src/harness/communicators.hpp"

#include <mpi.h>

namespace test {

inline int rank(MPI_Comm comm = MPI_COMM_WORLD) { return herald::harness::rank_in(comm); }
inline int ranks(MPI_Comm comm = MPI_COMM_WORLD) { return herald::harness::size_of(comm); }

// A communicator that herald has not seen yet.
class fresh_comm : public herald::harness::owned_comm {
 public:
  explicit fresh_comm(int colour = 0, int key = 0) : owned_comm{MPI_COMM_WORLD, colour, key} {}
};

}  // namespace test
