#include "algorithms/node/many_nodes.hpp"

#include "algorithms/node/bundling.hpp"
#include "algorithms/node/relay.hpp"
#include "algorithms/stages.hpp"

namespace herald::detail {
namespace {

constexpr std::size_t most_bundled = boards::usual_shelf - 2 * shared_stage::most_relayed;

// Nobody waits to hear that a rank has more, so one step must hold a record for every rank. Only the pages
// that records reach take up memory.
std::size_t inward_shelf(const group& all, const group& local) {
  constexpr std::size_t padding_of_a_bundle = 128;
  constexpr std::size_t padded_record = sizeof(record) + alignof(record);
  return boards::usual_shelf +
         round_up(all.size * padded_record + local.size * padding_of_a_bundle, page_bytes);
}

template <class Via>
void readdress(mailer& mail, Via via) {
  for_each_record(mail.held, [&](record& label) { label.via = via(label.to); });
  for (parcel& item : mail.loose) item.label.via = via(item.label.to);
}

}  // namespace

std::size_t many_nodes::memory_for(const group& all, const group& local) {
  return commons::memory_for(local.size) + boards::memory_for(local.size, inward_shelf(all, local));
}

many_nodes::many_nodes(const group& all, const group& local, segment memory, const placement& nodes)
    : router{all}, nodes_{nodes}, here_{nodes.node_of(all.rank)} {
  if (!memory) {
    inward_ = nary_stage(local);
    outward_ = nary_stage(local);
    return;
  }
  const auto use = nodes.crowded ? shared_stage::cores::shared_with_nodes : shared_stage::cores::own;
  std::byte* const inward_memory = memory.get() + commons::memory_for(local.size);
  inward_stage_.emplace(ranks.link, boards{inward_memory, local.rank, local.size, inward_shelf(all, local)},
                        use);
  shared_.emplace(ranks.link, std::move(memory), local.rank, local.size, use);
  inward_ = std::make_unique<relay>(local, *inward_stage_);
  outward_ = std::make_unique<relay>(local, shared_->stage);
}

task many_nodes::route(post& call) {
  const crossing& between = choose_crossing(call.previous);
  mailer& mail = call.mail;
  divide_outgoing(call);

  mail.held.clear();
  mail.loose = far_;
  readdress(mail, [&](int to) { return between.gateway(nodes_.node_of(to)); });
  if (between.lane() == nullptr) {
    co_await inward_->hand_in(call);
  } else {
    co_await inward_->forward(call);
    readdress(mail, [&](int to) { return nodes_.node_of(to); });
    co_await between.lane()->forward(call);
  }

  mail.loose = near_;
  readdress(mail, [&](int to) { return nodes_.index_of(to); });
  co_await outward_->forward(call);
  list_mail(mail, call.incoming);
}

void many_nodes::divide_outgoing(post& call) {
  const std::size_t receivers = std::max<std::size_t>(call.outgoing.size(), 1);
  call.carry(bundled_bytes(nodes_, here_, receivers),
             std::min(shared_stage::most_relayed, most_bundled / receivers));
  far_.clear();
  near_.clear();
  const auto divide = [&](const parcel& item) {
    (nodes_.node_of(item.label.to) == here_ ? near_ : far_).push_back(item);
  };
  if (ranks.link.blocking) {
    std::ranges::for_each(call.outgoing, divide);
    return;
  }

  // The caller may abandon a non-blocking call while it waits, and then only `call.outgoing` is repointed.
  copied_.clear();
  for (const auto& [label, content] : call.outgoing) append_record(copied_, label, content);
  for_each_record(copied_, [&](const record& label) { divide({label, content_of(label)}); });
}

const crossing& many_nodes::choose_crossing(const verdict& previous) {
  latest_ = best_crossing(nodes_, previous);
  std::optional<crossing>& chosen = crossings_[static_cast<std::size_t>(latest_)];
  if (!chosen) chosen.emplace(ranks, nodes_, latest_);
  return *chosen;
}

task many_nodes::move(transfers& bulk) { return shared_ ? move_nearby_apart(bulk) : router::move(bulk); }

// A direct copy takes two more steps, so the step for the short blocks tells whether any rank has long ones.
// The blocks of collectives all count as short: their trees do better without those steps.
task many_nodes::move_nearby_apart(transfers& bulk) {
  take_nearby(bulk, &transfers::sends);
  take_nearby(bulk, &transfers::receives);
  in_flight.start(ranks, bulk);
  ranks.link.mpi_is_busy = !bulk.sends.empty() || !bulk.receives.empty();

  verdict nearby;
  if (!long_nearby_.sends.empty()) nearby.set(verdict::bulk);
  co_await shared_->stage.stream(short_nearby_, nearby);
  if (nearby.has(verdict::bulk)) co_await shared_->direct.move(long_nearby_);
  ranks.link.mpi_is_busy = false;
  co_await in_flight.wait(ranks.link);
}

template <class Byte>
void many_nodes::take_nearby(transfers& bulk, std::vector<transfer<Byte>> transfers::* direction) {
  const auto is_nearby = [&](const transfer<Byte>& item) { return nodes_.node_of(item.peer) == here_; };
  (short_nearby_.*direction).clear();
  (long_nearby_.*direction).clear();
  for (const transfer<Byte>& item : bulk.*direction) {
    if (!is_nearby(item)) continue;
    transfers& list = bulk.fresh && item.size >= shared_->direct.least_bytes() ? long_nearby_ : short_nearby_;
    (list.*direction).push_back({nodes_.index_of(item.peer), item.data, item.size});
  }
  std::erase_if(bulk.*direction, is_nearby);
}

std::string many_nodes::description() const {
  return std::to_string(nodes_.nodes()) + " nodes, " + crossing::name(latest_);
}

}  // namespace herald::detail
