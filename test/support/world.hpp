#pragma once

#include <mpi.h>

namespace test {

inline int rank(MPI_Comm comm = MPI_COMM_WORLD) {
  int value = 0;
  MPI_Comm_rank(comm, &value);
  return value;
}

inline int ranks(MPI_Comm comm = MPI_COMM_WORLD) {
  int value = 0;
  MPI_Comm_size(comm, &value);
  return value;
}

// A communicator that herald has not seen yet.
class fresh_comm {
 public:
  explicit fresh_comm(int colour = 0, int key = 0) { MPI_Comm_split(MPI_COMM_WORLD, colour, key, &comm_); }
  fresh_comm(const fresh_comm&) = delete;
  fresh_comm& operator=(const fresh_comm&) = delete;
  ~fresh_comm() { MPI_Comm_free(&comm_); }
  operator MPI_Comm() const { return comm_; }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

}  // namespace test
