#pragma once

#include "base/stores.hpp"
#include "base/waiter.hpp"
#include "node/shared_segment.hpp"
#include "node/step_buffers.hpp"

#include <vector>

namespace herald::detail {

/// A node's steps: how a rank waits for the others, and how the overflow areas grow. Ranks are numbered
/// within the node. It needs no MPI, so threads can stand in for ranks under ThreadSanitizer.
class node_steps : public step_buffers {
 public:
  struct shape {
    int rank;
    int size;
    bool one_of_many;     ///< Other nodes exist, so ranks may skip a wait, and most waits span the network.
    bool oversubscribed;  ///< Somewhere on the node.
  };

  /// What one rank can write in a step, once the areas have grown.
  static constexpr std::size_t large_overflow_bytes = std::size_t{1} << 20;

  /// Enough for small calls.
  static std::size_t first_bytes(const shape& node);
  static std::size_t zeroed_bytes(const shape& node);

  /// `memory` is `first_bytes` long, and starts with `zeroed_bytes` of zeros. `ranks` are the node's, for
  /// messages.
  node_steps(waiter& driver, std::byte* memory, const shape& node, std::vector<int> ranks = {});

  /// Copies to a part that `reserve` gave.
  void fill(std::byte* part, const std::byte* data, std::size_t size) { stores_.copy(part, data, size); }

  void publish(const agreement& own, bool unfinished = false) {
    driver_.stage();
    step_buffers::publish(own, unfinished);
    if (may_sleep_) wake_sleepers();
  }

  task wait_for_all() { return !may_sleep_ && all_published(64) ? task{} : wait_longer(); }

  /// Like `step_buffers::read`. A step that could not take everything makes the areas grow.
  template <class Take>
  bool read(agreement& agreed, Take take) {
    driver_.stage();
    const bool unfinished = step_buffers::read(agreed, take);
    too_small_ |= unfinished;
    return unfinished;
  }

  /// On all ranks, between two steps, when no part is needed any more. If any rank cannot attach the larger
  /// areas, all stay with the small ones.
  task grow_if_needed() { return too_small_ && !grown_ ? grow() : task{}; }

  /// A step with nothing but the agreement.
  task agree(agreement& agreed);

 private:
  task wait_longer();
  bool arrive_soon(int& attempts);
  task grow();

  waiter& driver_;
  bool may_sleep_;
  bool one_of_many_;
  bool too_small_ = false;
  bool grown_ = false;
  waiting_for reason_ = waiting_for::other_core;
  shared_segment large_overflow_;
  std::vector<int> ranks_;
  store_chooser stores_;
};

}  // namespace herald::detail
