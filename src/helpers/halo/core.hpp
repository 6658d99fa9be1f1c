#pragma once

// All that a halo needs from the core.

#include <herald/notifier.hpp>

#include "base/patience.hpp"
#include "mpi/channel.hpp"

#include <memory>
#include <optional>

namespace herald::detail {

/// Zeroed memory that one rank creates, and others on its node attach.
class shared_segment {
 public:
  struct address {
    int id = -1;
  };
  static std::optional<shared_segment> create(std::size_t bytes);
  static std::optional<shared_segment> attach(const address& where);

  std::byte* data() const { return memory_.get(); }
  address where() const { return where_; }

 private:
  std::shared_ptr<std::byte> memory_;
  address where_;
};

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
    patience idle;
    while (const std::optional<waiting_for> reason = missing()) {
      if (idle.wait(*reason)) tend();
    }
  }

  /// For a caller who polls.
  void idle(waiting_for reason) {
    if (testing_.wait(reason)) tend();
  }

 private:
  void tend() const;

  notifier n_;
  counters* tally_;
  patience testing_;
};

}  // namespace herald::detail
