#pragma once

#include "algorithms/algorithm_base.hpp"
#include "mpi/topology.hpp"

#include <compare>
#include <memory>
#include <string>

namespace herald::detail {

/// How bundles of envelopes cross between nodes. The ranks with the same index on each node form a leader
/// group. Different pairs of nodes use different groups, so a node's leaders share the work.
class crossing {
 public:
  enum class method {
    direct,  ///< Every pair of nodes trades a bundle in each lane.
    hub,     ///< These three run on one leader group,
    binary,
    nary,
    pcx,  ///< and these two on all.
    nbx,
  };

  struct choice {
    method how = method::direct;
    int lanes = 1;  ///< The leader groups that each pair of nodes uses. No node has fewer ranks.

    auto operator<=>(const choice&) const = default;
  };

  crossing(const group& all, const topology& nodes, choice chosen);

  /// The index of the rank here that takes this rank's envelopes for `node`.
  int leader_for(int node) const { return leader_for(node, own_lane_); }

  bool is_leader() const { return algorithm_ != nullptr; }

  /// On a leader: takes each envelope to a leader of its receiver's node.
  task run(exchange& x) const { return algorithm_->run_between(nodes_, x); }

  static std::string name(choice chosen);

 private:
  int leader_for(int node, int lane) const {
    const int groups =
        chosen_.how == method::direct ? std::min(nodes_.size_of(here_), nodes_.size_of(node)) : groups_;
    return (here_ + node + lane * groups / chosen_.lanes) % groups;
  }

  const topology& nodes_;
  choice chosen_;
  int here_;
  int own_lane_;
  int groups_;
  std::unique_ptr<classic_algorithm> algorithm_;
};

}  // namespace herald::detail
