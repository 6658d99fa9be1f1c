#pragma once

#include "mpi/private_comm.hpp"

#include <memory>

namespace herald::detail {

/// An RMA window of two int counters on every rank, zeroed and open for passive-target access.
///
/// Freeing a window waits for all its ranks, which a destructor must not. So that is left until those ranks
/// next make a window together, or finalize.
class counter_window {
 public:
  /// Collective.
  explicit counter_window(const private_comm& comm);
  counter_window(const counter_window&) = delete;
  counter_window& operator=(const counter_window&) = delete;
  ~counter_window();

  /// MPI_WIN_NULL, on all ranks alike, where MPI gives no window or will give no chance to free it:
  /// during MPI_Finalize, and in a session.
  MPI_Win handle() const;

  /// Collective, at MPI_Finalize.
  static void free_all();

  struct state;

 private:
  std::shared_ptr<state> state_;
};

}  // namespace herald::detail
