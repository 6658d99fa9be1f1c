// node: ranks that share memory exchange in one step. Across nodes there are three stages: records go to
// the gateway for their receiver's node, cross in one bundle, and go on to their receiver. Large content
// does not ride along: it moves afterwards, directly from sender to receiver.
//
// Cost on one node: one step, and no message. On N nodes of R ranks: two steps, and (N - 1) / R messages a
// rank; when that would be more than a few, the cost of nary or nbx on N ranks.
// It terminates because each stage does. Each also merges the verdicts of its ranks, and every node's
// gateways together hear from all nodes.
//
// This file looks at the machine and picks one of the two; they are in node/.

#include "algorithms/node/many_nodes.hpp"
#include "algorithms/node/one_node.hpp"
#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"

#include <optional>

namespace herald::detail {
namespace {

class node final : public router {
 public:
  node(const group& members, std::optional<placement>& nodes) : router{members}, nodes_{nodes} {}

  task route(post& call) override { return fitting_ ? fitting_->route(call) : set_up_and_route(call); }

  task move(transfers& bulk) override { return fitting_->move(bulk); }

  std::string description() const override {
    if (!fitting_) return "node";
    std::string details = shared_ || nodes_->largest_node() == 1 ? "" : "no shared memory";
    if (nodes_->nodes() > 1) details += (details.empty() ? "" : "; ") + fitting_->description();
    return details.empty() ? "node" : "node (" + details + ")";
  }

  topology layout() const override { return layout_; }
  loans* lender() override { return fitting_->lender(); }
  bool discovers_freely() const override { return true; }
  void release() override {
    if (fitting_) fitting_->release();
  }

 private:
  task set_up_and_route(post& call) {
    if (!nodes_) co_await survey(ranks, nodes_);
    const placement& map = *nodes_;
    const int here = map.node_of(ranks.rank);
    const group local = ranks.subgroup(map.size_of(here), map.index_of(ranks.rank),
                                       [&](int index) { return map.member(here, index); });
    const std::size_t bytes =
        map.nodes() == 1 ? commons::memory_for(ranks.size) : many_nodes::memory_for(ranks, local);
    segment memory;
    co_await share_memory(ranks, local, bytes, memory, shared_);
    shared_ = shared_ && map.largest_node() > 1;

    if (map.nodes() > 1) {
      fitting_ = std::make_unique<many_nodes>(ranks, local, std::move(memory), map);
    } else if (shared_) {
      fitting_ = std::make_unique<one_node>(ranks, std::move(memory), map.crowded);
    } else {
      fitting_ = nary_stage(ranks);
    }
    const bool even = map.in_blocks() && map.smallest_node() == map.largest_node();
    // Half a shelf leaves room for labels and padding.
    layout_ = {map.nodes(), even ? map.largest_node() : 0, shared_ ? boards::usual_shelf / 2 : 0};
    hand_all_calls_to(*fitting_);
    co_await route(call);
  }

  std::optional<placement>& nodes_;
  bool shared_ = false;
  topology layout_;
  std::unique_ptr<router> fitting_;
};

}  // namespace

std::unique_ptr<router> make_node(const recipe& order) {
  return std::make_unique<node>(order.ranks, order.others.nodes);
}

}  // namespace herald::detail
