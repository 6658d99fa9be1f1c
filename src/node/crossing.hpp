#pragma once

#include "algorithms/algorithm_base.hpp"
#include "mpi/topology.hpp"

#include <memory>

namespace herald::detail {

/// How bundles of envelopes cross between nodes. The ranks with the same index on each node form a leader
/// group. All envelopes for a pair of nodes use one group, so a node's leaders share the work.
class crossing {
 public:
  enum class method {
    direct,  ///< Every pair of nodes trades a bundle.
    hub,     ///< These three run on one leader group,
    binary,
    nary,
    pcx,  ///< and these two on all.
    nbx,
  };
  static constexpr std::size_t methods = 6;

  crossing(const group& all, const topology& nodes, method how);

  /// The index of the rank here that takes the envelopes for `node`.
  int leader_for(int node) const {
    const int groups =
        how_ == method::direct ? std::min(nodes_.size_of(here_), nodes_.size_of(node)) : groups_;
    return (here_ + node) % groups;
  }

  bool is_leader() const { return algorithm_ != nullptr; }

  /// On a leader: takes each envelope to a leader of its receiver's node.
  task run(exchange& x) const { return algorithm_->run_between(nodes_, x); }

  static const char* name(method how);

 private:
  const topology& nodes_;
  method how_;
  int here_;
  int groups_;
  std::unique_ptr<classic_algorithm> algorithm_;
};

}  // namespace herald::detail
