#pragma once

#include "node/crossing.hpp"
#include "node/node_memory.hpp"
#include "node/routing_policy.hpp"

#include <map>

namespace herald::detail {

/// `node` across nodes. Envelopes go through shared memory to the leader for their receiver's node, cross in
/// a bundle, and go through shared memory to their receiver.
class many_nodes {
 public:
  /// `memory` is null on a node of one rank.
  many_nodes(const group& all, const topology& nodes, node_memory* memory,
             std::chrono::nanoseconds message_cost)
      : all_{all},
        nodes_{nodes},
        here_{nodes.node_of(all.rank)},
        memory_{memory},
        policy_{nodes, message_cost} {}

  task deliver(exchange& x);
  std::string description() const;

 private:
  const crossing& choose_crossing(const agreement& previous);
  void choose_rendezvous(exchange& x) const;
  task deliver_through_leaders(exchange& x, const crossing& between);
  bool is_here(const envelope& item) const { return nodes_.node_of(item.to) == here_; }

  const group& all_;
  const topology& nodes_;
  int here_;
  node_memory* memory_;
  routing_policy policy_;
  std::map<crossing::choice, crossing> crossings_;
  crossing::choice latest_;
};

}  // namespace herald::detail
