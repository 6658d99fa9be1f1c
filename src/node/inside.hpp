#pragma once

#include "algorithms/router.hpp"
#include "node/segment.hpp"
#include "node/shared_stage.hpp"

namespace herald::detail {

/// The ranks of one node, as a forwarder on shared memory.
class inside_node final : public forwarder {
 public:
  inside_node(const group& members, segment memory, bool never_spin)
      : forwarder{members},
        memory_{std::move(memory)},
        stage_{ranks.link, memory_.get(), ranks.rank, ranks.size, never_spin} {}

  /// Only for a node that holds all ranks: the whole call is then one step.
  [[gnu::hot]] task route(post& call) override {
    if (call.inline_bytes) call.carry(SIZE_MAX);
    return stage_.exchange(call.outgoing, call.incoming, call.agreed, verdict::bulk);
  }

  task forward(post& call) override;
  task move(transfers& bulk) override { return stage_.stream(bulk); }
  std::string description() const override { return "shared memory"; }

 private:
  segment memory_;
  shared_stage stage_;
  std::vector<parcel> frames_out_;
  std::vector<parcel> frames_in_;
  transfers overflow_;
};

}  // namespace herald::detail
