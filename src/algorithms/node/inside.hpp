#pragma once

#include "algorithms/forwarder.hpp"
#include "algorithms/node/placement.hpp"
#include "algorithms/node/segment.hpp"
#include "shared/direct_copy.hpp"
#include "shared/shared_stage.hpp"

namespace herald::detail {

/// The ranks of one node, as a forwarder on shared memory.
class inside_node final : public forwarder {
 public:
  static constexpr std::size_t memory_for(int size) { return loans_start(size, size); }

  inside_node(const group& members, segment memory, const placement& nodes);

  /// Only for a node that holds all ranks: the whole call is then one step.
  [[gnu::hot]] task route(post& call) override {
    if (call.inline_bytes) {
      call.carry(SIZE_MAX);
    } else if (call.agreed.size + call.agreed.receivers >= magnitude(direct_.least_bytes())) [[unlikely]] {
      hold_back(call);
    }
    return stage_.exchange(call.outgoing, call.incoming, call.agreed);
  }

  task forward(post& call) override;
  task move(transfers& bulk) override { return holds_all_ ? direct_.move(bulk) : stage_.stream(bulk); }
  std::string description() const override { return "shared memory"; }
  loans* lender() override { return holds_all_ ? &loans_ : nullptr; }

 private:
  static constexpr std::size_t loans_start(int size, int rank) {
    return boards::memory_for(size) + rank * loans::total_bytes;
  }

  void hold_back(post& call) const;

  std::shared_ptr<std::byte> memory_;
  shared_stage stage_;
  loans loans_;
  direct_copy direct_;
  bool holds_all_;
  std::vector<parcel> leaving_;
  std::vector<parcel> here_;
  byte_buffer parked_;  // The records that were held, for as long as parcels point into them.
};

}  // namespace herald::detail
