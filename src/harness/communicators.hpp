#pragma once

// For the harness, the benchmarks and the tests.

#include <mpi.h>

namespace herald::harness {

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

/// Making and destroying one are collective.
class owned_comm {
 public:
  explicit owned_comm(MPI_Comm parent) { MPI_Comm_dup(parent, &comm_); }
  owned_comm(MPI_Comm parent, int colour, int key) { MPI_Comm_split(parent, colour, key, &comm_); }
  owned_comm(const owned_comm&) = delete;
  owned_comm& operator=(const owned_comm&) = delete;
  ~owned_comm() { MPI_Comm_free(&comm_); }
  operator MPI_Comm() const { return comm_; }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

}  // namespace herald::harness
