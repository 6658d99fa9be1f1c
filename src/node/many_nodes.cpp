#include "node/many_nodes.hpp"

#include <algorithm>
#include <iterator>

namespace herald::detail {

task many_nodes::deliver(exchange& x) {
  const crossing& between = choose_crossing(x.previous);
  x.long_data.node = memory_;
  choose_rendezvous(x);
  x.long_data.start_sends();
  if (memory_ != nullptr) return deliver_through_leaders(x, between);
  x.envelopes = x.outgoing;
  return between.run(x);
}

// Only leaders wait for the first step. If some rank's envelopes did not fit it, the second step tells the
// whole node, which then starts again with all ranks waiting for as many steps as it takes.
task many_nodes::deliver_through_leaders(exchange& x, const crossing& between) {
  relay& within_node = memory_->envelope_relay();
  for (bool all_wait = false;; all_wait = true) {
    x.envelopes.clear();
    std::ranges::remove_copy_if(x.outgoing, std::back_inserter(x.envelopes),
                                [&](const envelope& item) { return is_here(item); });
    for (envelope& item : x.envelopes) item.hop = between.leader_for(nodes_.node_of(item.to));
    if (all_wait) {
      co_await within_node.run(x.envelopes, x.agreed);
    } else {
      within_node.hand_in(x.envelopes, x.agreed);
      if (between.is_leader()) co_await within_node.collect(x.envelopes, x.agreed);
    }

    if (x.agreed.has(agreement::retry)) {
      x.envelopes.clear();
    } else if (between.is_leader()) {
      co_await between.run(x);
    }

    std::ranges::copy_if(x.outgoing, std::back_inserter(x.envelopes),
                         [&](const envelope& item) { return is_here(item); });
    for (envelope& item : x.envelopes) item.hop = nodes_.index_of(item.to);
    co_await within_node.run(x.envelopes, x.agreed);
    if (!x.agreed.has(agreement::retry)) co_return;
    x.agreed.clear(agreement::retry);
  }
}

void many_nodes::choose_rendezvous(exchange& x) const {
  if (memory_ != nullptr) memory_->choose_rendezvous(x);
  if (!x.inline_bytes)
    x.inline_bytes = policy_.bundled_bytes(here_, std::max<std::size_t>(x.outgoing.size(), 1));
  for (envelope& item : x.outgoing) {
    if (item.size > *x.inline_bytes && !is_here(item)) x.send_by_rendezvous(item);
  }
}

const crossing& many_nodes::choose_crossing(const agreement& previous) {
  latest_ = policy_.next_crossing(previous);
  return crossings_.try_emplace(latest_, all_, nodes_, latest_).first->second;
}

std::string many_nodes::description() const {
  return std::to_string(nodes_.nodes()) + " nodes, " + crossing::name(latest_);
}

}  // namespace herald::detail
