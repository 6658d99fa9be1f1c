#pragma once

// Watches and bends MPI through its profiling interface. Not for use from several threads.

#include <mpi.h>

#include <climits>
#include <cstddef>
#include <vector>

namespace stress {

struct mpi_send {
  int to;
  std::size_t bytes;
};

struct mpi_record {
  int tag_limit = INT_MAX;      ///< What MPI_TAG_UB is lowered to.
  bool refuse_windows = false;  ///< Making a window fails on this rank, whatever the others get.
  bool refuse_sends = false;

  bool is_recording = false;
  std::vector<mpi_send> sends;
  int largest_tag = 0;
  std::size_t longest_send = 0;
  int library_collectives = 0;        ///< The non-blocking ones.
  int communicators = 0;              ///< Made and not yet freed,
  int windows = 0;                    ///< and likewise.
  std::vector<MPI_Win> made_windows;  ///< Even if it was refused.
};

/// Starts a blank record, which lasts as long as this object.
class mpi_probe {
 public:
  mpi_probe();
  mpi_probe(const mpi_probe&) = delete;
  mpi_probe& operator=(const mpi_probe&) = delete;
  ~mpi_probe();

  mpi_record* operator->() const;
};

}  // namespace stress
