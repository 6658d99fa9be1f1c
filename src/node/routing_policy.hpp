#pragma once

// What to bundle between nodes, and how the bundles cross. Only sizes, counts and the cost of a message
// enter, so the policy is the same on every kind of cluster.

#include "base/agreement.hpp"
#include "mpi/topology.hpp"
#include "node/crossing.hpp"

#include <array>
#include <chrono>

namespace herald::detail {

class routing_policy {
 public:
  /// `message_cost` is the processor time that one small message takes from its two ends together.
  routing_policy(const topology& nodes, std::chrono::nanoseconds message_cost);

  /// The most that a rank on node `here` bundles for each of its receivers, of which there is at least one.
  std::size_t bundled_bytes(int here, std::size_t receivers) const;

  /// Once for each call. The same on all ranks.
  crossing::choice next_crossing(const agreement& previous);

 private:
  crossing::method best_method(const agreement& call) const;
  int best_lanes(crossing::method how, const agreement& call) const;
  int bundled_by_a_rank(const agreement& call) const;
  bool had_long_data(const agreement& call) const;
  bool is_light(const agreement& call) const;

  const topology& nodes_;
  bool messages_are_dear_;
  std::size_t worth_a_message_;        // The most data that is bundled to save one.
  std::array<agreement, 4> recent_{};  // The newest first.
};

}  // namespace herald::detail
