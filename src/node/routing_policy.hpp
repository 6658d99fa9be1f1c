#pragma once

// What to bundle between nodes, and how the bundles cross. Only sizes, counts and the cost of a message
// enter, so the policy is the same on every kind of cluster.

#include "base/agreement.hpp"
#include "mpi/topology.hpp"
#include "node/crossing.hpp"

#include <chrono>

namespace herald::detail {

class routing_policy {
 public:
  /// `message_cost` is the processor time that one small message takes from its two ends together.
  routing_policy(const topology& nodes, std::chrono::nanoseconds message_cost);

  /// The most that a rank on node `here` bundles for each of its receivers, of which there is at least one.
  std::size_t bundled_bytes(int here, std::size_t receivers) const;

  /// The same on all ranks.
  crossing::choice best_crossing(const agreement& previous) const;

 private:
  crossing::method best_method(const agreement& previous) const;
  int best_lanes(crossing::method how, const agreement& previous) const;
  bool had_long_data(const agreement& previous) const;
  bool is_light(const agreement& previous) const;

  const topology& nodes_;
  bool messages_are_dear_;
  std::size_t worth_a_message_;  // The most data that is bundled to save one.
};

}  // namespace herald::detail
