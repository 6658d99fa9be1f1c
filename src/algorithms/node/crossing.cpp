#include "algorithms/node/crossing.hpp"

#include "algorithms/stages.hpp"

#include <array>

namespace herald::detail {
namespace {

// Trades a frame with each of a fixed set of partners.
class partners final : public forwarder {
 public:
  partners(const group& members, std::vector<int> peers) : forwarder{members}, peers_{std::move(peers)} {}

  task forward(post& call) override {
    for (const int peer : peers_) call.mail.frame(peer);
    sort_out(call.mail, ranks.rank);
    return call.mail.trade(ranks, peers_, call.agreed);
  }

  std::string description() const override { return "direct"; }

 private:
  std::vector<int> peers_;
};

}  // namespace

crossing::crossing(const group& all, const placement& nodes, method how)
    : nodes_{nodes},
      how_{how},
      here_{nodes.node_of(all.rank)},
      lanes_{how == method::nbx ? nodes.smallest_node() : 1} {
  const int index = nodes.index_of(all.rank);
  if (how != method::direct && index >= lanes_) return;
  // A direct lane may pass nodes too small to have it; it never talks to those.
  const group lane = all.subgroup(nodes.nodes(), here_, [&](int node) { return nodes.member(node, index); });

  if (how == method::direct) {
    std::vector<int> peers;
    for (int node = 0; node < nodes.nodes(); ++node) {
      if (node != here_ && gateway(node) == index) peers.push_back(node);
    }
    if (!peers.empty()) lane_ = std::make_unique<partners>(lane, std::move(peers));
  } else if (how == method::tree) {
    // No tree sends fewer messages than a binary one.
    lane_ = nodes.crowded ? nary_stage(lane, {2, 2, 2}) : nary_stage(lane);
  } else {
    lane_ = how == method::hub ? hub_stage(lane) : nbx_stage(lane);
  }
}

const char* crossing::name(method how) {
  constexpr std::array names{"direct", "hub", "nary", "nbx"};
  return names[static_cast<std::size_t>(how)];
}

}  // namespace herald::detail
