#pragma once

// All that a halo needs from the core.

#include <herald/notifier.hpp>

#include "base/backoff.hpp"
#include "mpi/private_comm.hpp"
#include "node/reusable_segment.hpp"
#include "pipeline/communicator.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace herald::detail {

/// One halo's share of its notifier's communicator.
///
/// From `leave_in_flight` until its transfers are over, any thread that waits inside herald advances the
/// halo, under `lock`. Otherwise only the thread that uses the halo comes here, and it takes no lock.
class halo_core : public background_work {
 public:
  explicit halo_core(const notifier& n);
  ~halo_core() override;

  bool is_open() const { return home_.is_open(); }
  bool may_share_memory_with(int peer) const;

  /// Whether this halo may have a segment. The system has few, and the core must find some left.
  bool claim_segment();

  /// Adds to the notifier's counters.
  void count(const counters& more) const;

  const MPI_Comm comm;
  const int rank;
  const std::size_t chunk_bytes;
  const std::optional<int> tag;  ///< Of the messages that this rank receives. Empty if all were taken.

 protected:
  /// Advances all exchanges in flight without waiting, and says whether any transfer is left.
  virtual bool advance_all() = 0;

  std::unique_lock<std::mutex> lock_if_needed() {
    // Acquire: another thread may have just finished the transfers.
    return in_background_.load(std::memory_order_acquire) ? std::unique_lock{lock}
                                                          : std::unique_lock{lock, std::defer_lock};
  }
  void leave_in_flight(std::unique_lock<std::mutex>& guard);

  /// Calls `poll()` until it gives nothing to wait for. `missing()` lists the ranks that it waits for.
  template <class Poll, class Missing>
  void wait_until(const char* operation, Poll poll, Missing missing) {
    deadline limit{home_.timeout};
    backoff idle;
    for (int polls_left = patient_polls; const std::optional<waiting_for> reason = poll();) {
      // A neighbour in step is a few transfers of a cache line away, which is less than one round of chores.
      if (reason == waiting_for::other_core && polls_left > 0) {
        --polls_left;
      } else if (idle.pause(*reason)) {
        attend();
        if (limit.has_passed()) limit.give_up(operation, missing());
      }
    }
  }

  /// After a poll in vain by a caller who may well be in a loop.
  void pause_after_test(waiting_for reason) {
    testing_.pause(reason);
    attend();
  }

  /// How to wait for a write to shared memory.
  static waiting_for for_shared_memory() {
    // Relaxed: only speed depends on it.
    return oversubscribed.load(std::memory_order_relaxed) ? waiting_for::this_core : waiting_for::other_core;
  }

 private:
  static constexpr int patient_polls = 256;

  void attend();
  bool advance_in_background() final;

  std::shared_ptr<notifier_state> notifier_;
  communicator& home_;
  std::atomic<bool> in_background_ = false;
  bool has_threads_ = false;
  bool has_segment_ = false;
  backoff testing_;
};

}  // namespace herald::detail
