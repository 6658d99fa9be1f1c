// auto: hands each call to another algorithm. It chooses only from facts that all ranks already share (the
// topology, the tuning rules, and the previous call's agreement), so all choose alike at no extra round.

#include "node/algorithm_set.hpp"

namespace herald::detail {
namespace {

class automatic final : public algorithm_base {
 public:
  explicit automatic(algorithm_set& others)
      : comm_{others.comm},
        node_{static_cast<node_algorithm&>(others.get(algo::node{}))},
        first_call_{others.get({"nary"})} {
    if (others.tuned.ranks != comm_.size || others.tuned.nodes != others.hosts->nodes()) return;
    for (const tuning::rule& given : others.tuned.rules) {
      rules_.push_back({magnitude(given.receivers), magnitude(given.bytes), given.inline_bytes,
                        &others.get(parse_algorithm(given.algorithm))});
    }
  }

  [[gnu::hot]] task deliver(exchange& x) override {
    // A communicator that is used only once pays for no set-up.
    if (comm_.global_steps == 0) [[unlikely]]
      return delegate(first_call_, x);
    for (const rule& each : rules_) {
      if (x.previous.receivers > each.receivers || x.previous.size > each.size) continue;
      if (!x.inline_bytes) x.inline_bytes = each.inline_bytes;
      return delegate(*each.choice, x);
    }
    return delegate(node_, x);
  }

  std::string description() const override { return "auto (" + latest_->description() + ")"; }

 private:
  struct rule {
    std::uint8_t receivers;
    std::uint8_t size;
    std::size_t inline_bytes;
    algorithm_base* choice;
  };

  template <class Algorithm>
  task delegate(Algorithm& choice, exchange& x) {
    latest_ = &choice;
    return choice.deliver(x);
  }

  const private_comm& comm_;
  node_algorithm& node_;
  algorithm_base& first_call_;
  std::vector<rule> rules_;
  algorithm_base* latest_ = &node_;
};

}  // namespace

std::unique_ptr<algorithm_base> make_auto(algorithm_set& others) {
  return std::make_unique<automatic>(others);
}

}  // namespace herald::detail
