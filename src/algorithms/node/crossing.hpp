#pragma once

#include "algorithms/forwarder.hpp"
#include "algorithms/node/placement.hpp"

#include <memory>

namespace herald::detail {

/// How bundles cross between nodes. The ranks with the same index on each node form a lane, and all
/// records for a pair of nodes use one lane, so a node's gateways share the work.
class crossing {
 public:
  enum class method {
    direct,  ///< Every pair of nodes trades a bundle.
    hub,     ///< On one lane.
    tree,    ///< On one lane.
    nbx,     ///< On all lanes.
  };

  crossing(const group& all, const placement& nodes, method how);

  /// The index of the rank here that takes records for `node`.
  int gateway(int node) const {
    const int lanes = how_ == method::direct ? std::min(nodes_.size_of(here_), nodes_.size_of(node)) : lanes_;
    return (here_ + node) % lanes;
  }

  /// Null if this rank is no gateway. Its group numbers the nodes.
  forwarder* lane() const { return lane_.get(); }

  static const char* name(method how);

 private:
  const placement& nodes_;
  method how_;
  int here_;
  int lanes_;
  std::unique_ptr<forwarder> lane_;
};

}  // namespace herald::detail
