#pragma once

#include "algorithms/node/segment.hpp"
#include "algorithms/router.hpp"
#include "shared/commons.hpp"

namespace herald::detail {

/// `node` where all ranks share memory: the whole call is one step.
class one_node final : public router {
 public:
  one_node(const group& all, segment memory, bool crowded)
      : router{all},
        shared_{ranks.link, std::move(memory), ranks.rank, ranks.size,
                crowded ? shared_stage::cores::shared : shared_stage::cores::own} {}

  [[gnu::hot, gnu::flatten]] task route(post& call) override {
    if (call.inline_bytes) {
      call.carry(SIZE_MAX);
    } else if (call.agreed.size + call.agreed.receivers >= magnitude(shared_.direct.least_bytes()))
        [[unlikely]] {
      hold_back(call);
    }
    return shared_.stage.exchange(call.outgoing, call.incoming, call.agreed);
  }

  task move(transfers& bulk) override { return shared_.direct.move(bulk); }
  std::string description() const override { return "shared memory"; }
  loans* lender() override { return &shared_.lender; }
  void release() override { shared_.release(); }

 private:
  void hold_back(post& call) const;

  commons shared_;
};

}  // namespace herald::detail
