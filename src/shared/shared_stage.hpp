#pragma once

#include "base/parcel.hpp"
#include "base/task.hpp"
#include "shared/boards.hpp"

#include <span>
#include <vector>

namespace herald::detail {

/// Exchanges within one node, on its boards. Peers are numbered within the node. It needs no MPI, so
/// threads can stand in for ranks under ThreadSanitizer.
class shared_stage {
 public:
  enum class cores {
    own,                ///< One for each rank.
    shared,             ///< With other ranks of this node.
    shared_with_nodes,  ///< With ranks of other nodes too, as on a virtual cluster.
  };

  shared_stage(waiter& driver, const boards& shared, cores use)
      : waiter_{driver}, boards_{shared}, sources_(shared.size()), bundles_(shared.size()), cores_{use} {}

  /// One step: takes each parcel to its `via`, and appends to `incoming` by ascending sender. Content that
  /// finds no room loses its `carried` mark, and the verdict then says `bulk`.
  task exchange(std::span<parcel> outgoing, std::vector<parcel>& incoming, verdict& agreed);

  /// Like `exchange`, for parcels that are passing through: any number for each `via`, in any order, each
  /// carrying at most `most_relayed`. One step, unless they fill a board.
  task relay(std::span<const parcel> outgoing, std::vector<parcel>& incoming, verdict& agreed);
  static constexpr std::size_t most_relayed = boards::usual_shelf / 4;

  /// The first half of a `relay`, for a rank that gets nothing and need not wait. All ranks' parcels must fit
  /// one step, and the ranks must meet on other boards before the next.
  void hand_in(std::span<const parcel> outgoing, const verdict& own);

  /// As many steps as the busiest rank needs. Merges the verdicts, and spoils `bulk`.
  task stream(transfers& bulk, verdict& agreed);

 private:
  // The transfers with one peer, as a single run of bytes.
  template <class Byte>
  struct lane {
    transfer<Byte>* first = nullptr;
    std::size_t left = 0;

    /// Calls `copy(data, position, count)` for the parts of the next `size` bytes.
    template <class Copy>
    void advance(std::size_t size, Copy copy);
  };

  void pin_parcels(std::span<parcel> outgoing, verdict& own);
  std::size_t pin_bundles(std::span<const parcel> outgoing);
  void publish(const verdict& own, bool unfinished);
  bool pin_pieces();
  task wait_for_all();
  bool arrive_soon(int& attempts);

  waiter& waiter_;
  boards boards_;
  std::vector<lane<const std::byte>> targets_;  // Unfinished ones, by ascending peer.
  std::vector<lane<std::byte>> sources_;        // One for each rank.
  std::vector<transfer<std::byte>> bundles_;    // Likewise.
  std::vector<std::span<const std::byte>> arrived_;
  byte_buffer spilled_;  // What earlier steps of a relay brought.
  cores cores_;
  waiting_for obstacle_ = waiting_for::other_core;
};

}  // namespace herald::detail
