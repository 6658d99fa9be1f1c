#pragma once

#include <herald/counters.hpp>

#include "base/simulation.hpp"
#include "base/waiter.hpp"

#include <mpi.h>

#include <cstddef>
#include <cstdint>

namespace herald::detail {

[[noreturn]] void fail_in_mpi(int status, const char* function) noexcept;

inline void check(int status, const char* function) {
  if (status != MPI_SUCCESS) [[unlikely]]
    fail_in_mpi(status, function);
}

/// This process's rank in MPI_COMM_WORLD; -1 if the program uses only sessions, and so has none.
int world_rank();

/// Collective: a communicator with the same ranks, whose errors are returned. Unlike a duplicate, it gets
/// neither the original's topology nor copies of its attributes.
MPI_Comm bare_copy_of(MPI_Comm original);

/// What a message is for. Tags never count calls, so they cannot wrap.
enum class tag {
  envelopes,      ///< For a receiver that knows the sender.
  wildcard_even,  ///< For one that does not; see `private_comm::wildcard_tag`.
  wildcard_odd,
  continuation,  ///< Envelopes that were too long for the buffer of a first receive.
  collective,
  rendezvous,
  trusted_rendezvous,
  monitor,
  count,
};

/// herald's private copy of a user's communicator, and the state of the call that runs on it.
struct private_comm : waiter {
  /// Collective.
  explicit private_comm(MPI_Comm original);
  private_comm(const private_comm&) = delete;
  private_comm& operator=(const private_comm&) = delete;
  ~private_comm();

  /// No rank can finish a global step before all have begun it. So a rank is at most one ahead, and two
  /// alternating tags keep wildcard receives from taking the next call's messages.
  tag wildcard_tag() const { return global_steps % 2 == 0 ? tag::wildcard_even : tag::wildcard_odd; }

  /// Algorithms use different tags, so that ranks which wrongly run different ones just wait.
  /// Key 0 belongs to the pipeline.
  int first_tag(std::uint64_t key) const;

  MPI_Comm handle;
  int rank = 0;
  int size = 0;
  int first_halo_tag = 0;  ///< Only halos use the tags from here
  int last_tag = 0;        ///< up to here.
  std::uint64_t global_steps = 0;

  std::size_t chunk_bytes = std::size_t{1} << 30;
  counters* sent = nullptr;
};

}  // namespace herald::detail
