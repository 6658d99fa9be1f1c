#pragma once

#include "algorithms/router.hpp"
#include "node/direct_copy.hpp"
#include "node/placement.hpp"
#include "node/segment.hpp"
#include "node/shared_stage.hpp"

namespace herald::detail {

/// The ranks of one node, as a forwarder on shared memory.
class inside_node final : public forwarder {
 public:
  inside_node(const group& members, segment memory, const placement& nodes)
      : forwarder{members},
        memory_{std::move(memory)},
        stage_{ranks.link, memory_.get(), ranks.rank, ranks.size, nodes.crowded && nodes.nodes() > 1},
        direct_{stage_, ranks.size, nodes.crowded},
        holds_all_{nodes.nodes() == 1} {}

  /// Only for a node that holds all ranks: the whole call is then one step.
  [[gnu::hot]] task route(post& call) override {
    call.inline_bytes ? call.carry(SIZE_MAX) : direct_.hold_back(call);
    return stage_.exchange(call.outgoing, call.incoming, call.agreed, verdict::bulk);
  }

  task forward(post& call) override;
  task move(transfers& bulk) override { return holds_all_ ? direct_.move(bulk) : stage_.stream(bulk); }
  std::string description() const override { return "shared memory"; }

 private:
  segment memory_;
  shared_stage stage_;
  direct_copy direct_;
  bool holds_all_;
  std::vector<parcel> frames_out_;
  std::vector<parcel> frames_in_;
  transfers overflow_;
};

}  // namespace herald::detail
