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

}  // namespace

crossing::crossing(const group& all, const topology& nodes, method how)
    : nodes_{nodes},
      how_{how},
      here_{nodes.node_of(all.rank)},
      groups_{how == method::pcx || how == method::nbx ? nodes.smallest_node() : 1} {
  const int index = nodes.index_of(all.rank);
  if (how != method::direct && index >= groups_) return;
  // A direct group may pass nodes too small to have it; it never talks to those.
  const group leaders =
      all.subgroup(nodes.nodes(), here_, [&](int node) { return nodes.member(node, index); });
  if (how != method::direct) {
    const algorithm choice{name(how)};
    algorithm_ = row_for(choice).make(leaders, choice);
    return;
  }
  std::vector<int> partners;
  for (int node = 0; node < nodes.nodes(); ++node) {
    if (node != here_ && leader_for(node) == index) partners.push_back(node);
  }
  if (!partners.empty()) algorithm_ = std::make_unique<fixed_partners>(leaders, std::move(partners));
}

const char* crossing::name(method how) {
  constexpr std::array<const char*, methods> names{"direct", "hub", "binary", "nary", "pcx", "nbx"};
  return names[static_cast<std::size_t>(how)];
}

}  // namespace herald::detail
