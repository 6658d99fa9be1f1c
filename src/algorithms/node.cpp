// node: ranks that share memory exchange in one step. Across nodes there are three stages: records go to
// the gateway for their receiver's node, cross in one bundle, and go on to their receiver. Large content
// does not ride along: it moves afterwards, directly from sender to receiver.
//
// Cost on one node: one step, and no message. On N nodes of R ranks: two steps, and (N - 1) / R messages a
// rank; when that would be more than a few, the cost of nary or nbx on N ranks.
// It terminates because each stage does. Each also merges the verdicts of its ranks, and every node's
// gateways together hear from all nodes.

#include "algorithms/forwarder.hpp"
#include "algorithms/node/between.hpp"
#include "algorithms/node/bundling.hpp"
#include "algorithms/node/inside.hpp"
#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"

#include <array>
#include <optional>

namespace herald::detail {
namespace {

class node final : public router {
 public:
  node(const group& members, std::optional<placement>& nodes) : router{members}, nodes_{nodes} {}

  [[gnu::hot]] task route(post& call) override {
    if (!inside_) [[unlikely]]
      return set_up_and_route(call);
    return nodes_->nodes() == 1 ? inside_->route(call) : route_across_nodes(call);
  }

  task move(transfers& bulk) override {
    if (!shared_) return router::move(bulk);
    return nodes_->nodes() == 1 ? inside_->move(bulk) : move_across_nodes(bulk);
  }

  std::string description() const override {
    if (!inside_) return "node";
    std::string details = shared_ || nodes_->largest_node() == 1 ? "" : "no shared memory";
    if (nodes_->nodes() > 1) {
      details += (details.empty() ? "" : "; ") + std::to_string(nodes_->nodes()) + " nodes, " +
                 crossing::name(latest_);
    }
    return details.empty() ? "node" : "node (" + details + ")";
  }

  topology layout() const override {
    if (!inside_) return {};
    const bool even = nodes_->in_blocks() && nodes_->smallest_node() == nodes_->largest_node();
    // Half a shelf leaves room for labels and padding.
    return {nodes_->nodes(), even ? nodes_->largest_node() : 0, shared_ ? boards::shelf_bytes / 2 : 0};
  }

  loans* lender() override { return inside_->lender(); }
  bool discovers_freely() const override { return true; }
  void release() override { inside_.reset(); }

 private:
  task set_up_and_route(post& call) {
    if (!nodes_) co_await survey(ranks, nodes_);
    here_ = nodes_->node_of(ranks.rank);
    const group local = ranks.subgroup(nodes_->size_of(here_), nodes_->index_of(ranks.rank),
                                       [&](int index) { return nodes_->member(here_, index); });
    segment memory;
    co_await share_memory(ranks, local, inside_node::memory_for(local.size), memory, shared_);
    shared_ = shared_ && nodes_->largest_node() > 1;
    alone_ = local.size == 1;
    inside_ = memory ? std::make_unique<inside_node>(local, std::move(memory), *nodes_) : nary_stage(local);
    co_await route(call);
  }

  task route_across_nodes(post& call) {
    const placement& map = *nodes_;
    const crossing& between = choose_crossing(call.previous);
    mailer& mail = call.mail;
    const auto address = [&](auto via) {
      for_each_record(mail.held, [&](record& label) { label.via = via(label.to); });
      for (parcel& item : mail.loose) item.label.via = via(item.label.to);
    };

    call.carry(bundled_bytes(map, here_, call.outgoing.size()), shared_stage::most_relayed);
    far_.clear();
    near_.clear();
    for (const parcel& item : call.outgoing)
      (map.node_of(item.label.to) == here_ ? near_ : far_).push_back(item);

    mail.held.clear();
    mail.loose = far_;
    address([&](int to) { return between.gateway(map.node_of(to)); });
    co_await inside_->forward(call);

    if (between.lane() != nullptr) {
      address([&](int to) { return map.node_of(to); });
      co_await between.lane()->forward(call);
    }

    mail.loose = near_;
    address([&](int to) { return map.index_of(to); });
    ranks.link.long_wait = between.lane() == nullptr;
    co_await inside_->forward(call);
    ranks.link.long_wait = false;
    list_mail(mail, call.incoming);
  }

  const crossing& choose_crossing(const verdict& previous) {
    latest_ = best_crossing(*nodes_, previous);
    std::optional<crossing>& chosen = crossings_[static_cast<std::size_t>(latest_)];
    if (!chosen) chosen.emplace(ranks, *nodes_, latest_);
    return *chosen;
  }

  task move_across_nodes(transfers& bulk) {
    nearby_.clear();
    if (!alone_) {
      take_nearby(bulk.sends, nearby_.sends);
      take_nearby(bulk.receives, nearby_.receives);
    }
    in_flight.start(ranks, bulk);
    if (!alone_) co_await inside_->move(nearby_);
    co_await in_flight.wait(ranks.link);
  }

  template <class Byte>
  void take_nearby(std::vector<transfer<Byte>>& all, std::vector<transfer<Byte>>& nearby) const {
    const auto is_nearby = [&](const transfer<Byte>& item) { return nodes_->node_of(item.peer) == here_; };
    for (const transfer<Byte>& item : all) {
      if (is_nearby(item)) nearby.push_back({nodes_->index_of(item.peer), item.data, item.size});
    }
    std::erase_if(all, is_nearby);
  }

  std::optional<placement>& nodes_;
  int here_ = 0;
  bool shared_ = false;
  bool alone_ = false;
  std::unique_ptr<forwarder> inside_;
  std::array<std::optional<crossing>, 4> crossings_;
  crossing::method latest_ = crossing::method::direct;
  std::vector<parcel> far_;
  std::vector<parcel> near_;
  transfers nearby_;
};

}  // namespace

std::unique_ptr<router> make_node(const recipe& order) {
  return std::make_unique<node>(order.ranks, order.others.nodes);
}

}  // namespace herald::detail
