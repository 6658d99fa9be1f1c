#pragma once

// All that a halo needs from the core.

#include <herald/notifier.hpp>

#include "base/backoff.hpp"
#include "mpi/private_comm.hpp"
#include "node/shared_segment.hpp"

#include <memory>
#include <optional>

namespace herald::detail {

/// One halo's share of its notifier's communicator.
class halo_core {
 public:
  /// Takes a tag that no other halo on this rank has.
  explicit halo_core(const notifier& n);

  bool is_open() const;
  bool shares_memory_with(int peer) const;
  counters& tally() const { return *tally_; }

  MPI_Comm comm = MPI_COMM_NULL;
  int rank;
  std::optional<int> tag;  ///< Of the messages that this rank receives. Empty if all were taken.
  std::size_t chunk_bytes;
  std::function<void()> advance_own;

  /// Polls until `missing()` is empty.
  template <class Missing>
  void wait(Missing missing) {
    backoff idle;
    while (const std::optional<waiting_for> reason = missing()) {
      if (idle.pause(*reason)) tend();
    }
  }

  /// For a caller who polls.
  void idle(waiting_for reason) {
    if (testing_.pause(reason)) tend();
  }

 private:
  void tend() const;

  notifier n_;
  counters* tally_;
  backoff testing_;
};

}  // namespace herald::detail
