#pragma once

#include <herald/counters.hpp>

#include "base/waiter.hpp"

#include <mpi.h>

#include <cstddef>
#include <cstdint>

namespace herald::detail {

#ifdef HERALD_SIMULATED
inline constexpr bool simulated = true;
#else
inline constexpr bool simulated = false;
#endif

[[noreturn]] void fail_in_mpi(int status, const char* function) noexcept;

inline void check(int status, const char* function) {
  if (status != MPI_SUCCESS) [[unlikely]]
    fail_in_mpi(status, function);
}

/// What a message is for. Tags never count calls, so they cannot wrap.
enum class purpose {
  frame,       ///< Records, for a receiver that knows the sender.
  frame_even,  ///< Records, for one that does not; see `channel::unannounced`.
  frame_odd,
  shift,
  agreement,
  bulk,
  stall,
  settling,
  count,
};

/// herald's private duplicate of a user's communicator, and the state of the call running on it.
struct channel : waiter {
  /// Collective.
  explicit channel(MPI_Comm original);
  channel(const channel&) = delete;
  channel& operator=(const channel&) = delete;

  /// Collective. Not a destructor, which might run during unwinding or after MPI_Finalize.
  void release();

  /// The purpose of frames that are received by wildcard. No rank can finish a round before all have begun
  /// it, so a rank is at most one round ahead, and two alternating tags keep the rounds apart.
  purpose unannounced() const { return round % 2 == 0 ? purpose::frame_even : purpose::frame_odd; }

  /// Algorithms use different tags, so that ranks which wrongly run different ones just wait.
  /// Key 0 belongs to the pipeline.
  int first_tag(std::uint64_t key) const;

  MPI_Comm comm = MPI_COMM_NULL;
  int rank = 0;
  int size = 0;
  int tag_limit = 0;
  std::uint64_t round = 0;  ///< Global agreements so far.

  std::size_t chunk_bytes = std::size_t{1} << 30;
  counters* sent = nullptr;
};

}  // namespace herald::detail
