// auto: hands each call to another algorithm. It chooses only from facts that all ranks already share (the
// placement, the tuning rules, and the previous call's verdict), so all choose alike at no extra round.

#include "algorithms/table.hpp"

namespace herald::detail {
namespace {

constexpr int most_ranks_for_a_census = 4096;

// From about 16 KiB a rank. Magnitudes add where sizes multiply.
bool is_heavy(const verdict& previous) { return previous.receivers + previous.size >= magnitude(16 << 10); }

class automatic final : public router {
 public:
  automatic(const group& members, router_set& others)
      : router{members},
        others_{others},
        node_{others.get(algo::node{})},
        tree_{others.get({"nary"})},
        straight_{others.get({ranks.size <= most_ranks_for_a_census ? "pcx" : "nbx"})} {
    for (const tuning::rule& rule : others.tuned.rules)
      by_rule_.push_back(&others.get(parse_algorithm(rule.algorithm)));
  }

  task route(post& call) override {
    // A communicator that is used only once pays for no set-up.
    if (ranks.link.round == 0) return delegate(tree_, call);
    if (!others_.nodes) return survey_and_route(call);

    const tuning& tuned = others_.tuned;
    const bool is_tuned = tuned.ranks == ranks.size && tuned.nodes == others_.nodes->nodes();
    for (std::size_t i = 0; is_tuned && i < tuned.rules.size(); ++i) {
      const tuning::rule& rule = tuned.rules[i];
      if (call.previous.receivers > magnitude(rule.receivers) || call.previous.size > magnitude(rule.bytes))
        continue;
      if (!call.inline_bytes) call.inline_bytes = rule.inline_bytes;
      return delegate(*by_rule_[i], call);
    }

    const topology found = node_.layout();
    if (found.nodes == 0) return delegate(node_, call);  // Which sets itself up.

    // Without shared memory, a node's stages send the same bytes several times over.
    const bool stages_are_messages = found.step_bytes == 0 && found.nodes < ranks.size;
    if (!is_tuned && !stages_are_messages) hand_all_calls_to(node_.shortcut());
    return delegate(stages_are_messages && is_heavy(call.previous) ? straight_ : node_, call);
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
  router& straight_;
  std::vector<router*> by_rule_;
  router* chosen_ = &node_;
};

}  // namespace

std::unique_ptr<router> make_auto(const recipe& order) {
  return std::make_unique<automatic>(order.ranks, order.others);
}

}  // namespace herald::detail
