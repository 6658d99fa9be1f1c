#include "node/crossing.hpp"

#include "algorithms/table.hpp"

#include <array>

namespace herald::detail {
namespace {

// Trades a message with each of a fixed set of partners.
class fixed_partners final : public classic_algorithm {
 public:
  fixed_partners(const group& members, std::vector<int> partners)
      : classic_algorithm{members, "direct"}, partners_{std::move(partners)} {}

 private:
  task run(exchange& x) override {
    x.isend_all(partners_);
    co_await x.recv(partners_);
    co_await x.wait_sends();
  }

  std::vector<int> partners_;
};

// By the sum of its digits, since the ranks on one face of a block may all have the same last digit.
int lane_of(int index, int lanes) {
  int sum = 0;
  for (; lanes > 1 && index > 0; index /= lanes) sum += index % lanes;
  return sum % lanes;
}

}  // namespace

crossing::crossing(const group& all, const topology& nodes, choice chosen)
    : nodes_{nodes},
      chosen_{chosen},
      here_{nodes.node_of(all.rank)},
      own_lane_{lane_of(nodes.index_of(all.rank), chosen.lanes)},
      groups_{chosen.how == method::pcx || chosen.how == method::nbx ? nodes.smallest_node() : 1} {
  const int index = nodes.index_of(all.rank);
  if (chosen.how != method::direct && index >= groups_) return;
  // A direct group may pass nodes too small to have it; it never talks to those.
  const group leaders =
      all.subgroup(nodes.nodes(), here_, [&](int node) { return nodes.member(node, index); });
  if (chosen.how != method::direct) {
    const algorithm classic{name({chosen.how})};
    algorithm_ = row_for(classic).make(leaders, classic);
    return;
  }
  std::vector<int> partners;
  for (int node = 0; node < nodes.nodes(); ++node) {
    for (int lane = 0; lane < chosen.lanes; ++lane) {
      if (node != here_ && leader_for(node, lane) == index) partners.push_back(node);
    }
  }
  if (!partners.empty()) algorithm_ = std::make_unique<fixed_partners>(leaders, std::move(partners));
}

std::string crossing::name(choice chosen) {
  constexpr std::array names{"direct", "hub", "binary", "nary", "pcx", "nbx"};
  const std::string plain = names[static_cast<std::size_t>(chosen.how)];
  return chosen.lanes == 1 ? plain : plain + " in " + std::to_string(chosen.lanes) + " lanes";
}

}  // namespace herald::detail
