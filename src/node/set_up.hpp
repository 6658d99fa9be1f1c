#pragma once

#include "base/task.hpp"
#include "mpi/group.hpp"
#include "mpi/topology.hpp"
#include "node/reusable_segment.hpp"

#include <chrono>

namespace herald::detail {

/// What `node` finds out about a communicator, once.
struct node_facts {
  topology nodes;               ///< Ranks of one node have proved that they share memory.
  reusable_segment segment;     ///< Empty on a node of one rank.
  bool oversubscribed = false;  ///< Any rank is.
  std::chrono::nanoseconds message_cost{};
};

/// Collective. `facts.nodes` starts as the hosts. Ranks that cannot attach to their leader's segment form
/// nodes of their own, so neither equal host names nor a refusal by the system can do harm.
task set_up_nodes(const group& all, node_facts& facts);

}  // namespace herald::detail
