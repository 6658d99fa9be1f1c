// Linked into a copy of the herald program, this breaks its all-to-all peer through MPI's profiling
// interface.

#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

extern "C" int MPI_Alltoall(const void* sent, int sent_count, MPI_Datatype sent_type, void* received,
                            int count, MPI_Datatype type, MPI_Comm comm) {
  static int calls = 0;
  const char* const setting = std::getenv("SABOTAGE");
  const std::string_view harm = setting == nullptr ? "" : setting;
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  while (harm == "hang" && rank == 1 && ++calls > 3) pause();
  const int status = PMPI_Alltoall(sent, sent_count, sent_type, received, count, type, comm);
  // The last byte from rank 0, where the slot holds more than a length.
  if (harm == "flip" && rank == 1 && count > 4) static_cast<char*>(received)[count - 1] ^= 1;
  return status;
}
