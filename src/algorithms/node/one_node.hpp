#pragma once

#include "algorithms/node/segment.hpp"
#include "algorithms/router.hpp"
#include "shared/direct_copy.hpp"
#include "shared/shared_stage.hpp"

namespace herald::detail {

/// `node` where all ranks share memory: the whole call is one step.
class one_node final : public router {
 public:
  static constexpr std::size_t memory_for(int size) { return loans_start(size, size); }

  one_node(const group& all, segment memory, bool crowded);

  [[gnu::hot, gnu::flatten]] task route(post& call) override {
    if (call.inline_bytes) {
      call.carry(SIZE_MAX);
    } else if (call.agreed.size + call.agreed.receivers >= magnitude(direct_.least_bytes())) [[unlikely]] {
      hold_back(call);
    }
    return stage_.exchange(call.outgoing, call.incoming, call.agreed);
  }

  task move(transfers& bulk) override { return direct_.move(bulk); }
  std::string description() const override { return "shared memory"; }
  loans* lender() override { return &loans_; }
  void release() override {
    memory_.reset();
    loans_ = {};
  }

 private:
  static constexpr std::size_t loans_start(int size, int rank) {
    return boards::memory_for(size) + rank * loans::memory_bytes;
  }

  void hold_back(post& call) const;

  std::shared_ptr<std::byte> memory_;
  shared_stage stage_;
  loans loans_;
  direct_copy direct_;
};

}  // namespace herald::detail
