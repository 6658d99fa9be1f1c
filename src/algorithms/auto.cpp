// auto: hands each call to another algorithm. It chooses only from facts that all ranks already share (the
// placement, the tuning rules, and the previous call's verdict), so all choose alike at no extra round.

#include "algorithms/table.hpp"

#include <array>

namespace herald::detail {
namespace {

class automatic final : public router {
 public:
  automatic(const group& members, router_set& others)
      : router{members}, others_{others}, node_{others.get(algo::node{})}, tree_{others.get({"nary"})} {
    for (const tuning::rule& rule : others.tuned.rules)
      by_rule_.push_back(&others.get(parse_algorithm(rule.algorithm)));
  }

  task route(post& call) override {
    // A communicator that is used only once pays for no set-up.
    if (ranks.link.round == 0) return delegate(tree_, call);
    if (!others_.nodes) [[unlikely]]
      return survey_and_route(call);

    const tuning& tuned = others_.tuned;
    if (tuned.ranks != ranks.size || tuned.nodes != others_.nodes->nodes()) {
      if (&node_.shortcut() != &node_) hand_all_calls_to(node_.shortcut());
      return delegate(node_, call);
    }
    for (std::size_t i = 0; i < tuned.rules.size(); ++i) {
      const tuning::rule& rule = tuned.rules[i];
      if (call.previous.receivers > magnitude(rule.receivers) || call.previous.size > magnitude(rule.bytes))
        continue;
      if (!call.inline_bytes) call.inline_bytes = rule.inline_bytes;
      return delegate(*by_rule_[i], call);
    }
    return delegate(node_, call);
  }

  task move(transfers& bulk) override { return chosen_->move(bulk); }

  std::string description() const override { return "auto (" + chosen_->description() + ")"; }
  topology layout() const override { return chosen_->layout(); }
  loans* lender() override { return chosen_->lender(); }
  bool discovers_freely() const override { return true; }

 private:
  task delegate(router& choice, post& call) {
    chosen_ = &choice;
    return choice.shortcut().route(call);
  }

  task survey_and_route(post& call) {
    co_await survey(ranks, others_.nodes);
    co_await route(call);
  }

  router_set& others_;
  router& node_;
  router& tree_;
  std::vector<router*> by_rule_;
  router* chosen_ = &node_;
};

}  // namespace

std::unique_ptr<router> make_auto(const recipe& order) {
  return std::make_unique<automatic>(order.ranks, order.others);
}

}  // namespace herald::detail
