// node: ranks that share memory exchange in one step. Across nodes there are three stages: envelopes go to
// the leader for their receiver's node, cross in a bundle, and go on to their receiver. Long data is not
// bundled: it goes straight from sender to receiver, and starts first.
//
// Cost on one node: one step, and no message. On N nodes of R ranks: two steps, and (N - 1) / R messages a
// rank for each lane; when one lane would take more than a few, the cost of a classic algorithm on N ranks.
// It terminates because each stage does. Each also merges the agreements of its ranks, and every node's
// leaders together hear from all nodes.
//
// The one-node case is `node_memory::deliver`, and the other is `many_nodes::deliver`. They are made of:
//   step_buffers, node_steps  one step in shared memory, and waiting for it
//   relay                     envelopes to and from a node's leaders
//   crossing, routing_policy  bundles between nodes, and which way they take
//   direct_copy, stream       rendezvous data within a node: copied once, or else in pieces
//   locate, set_up            which ranks share a node, and their first segment

#include "node/node.hpp"

namespace herald::detail {

[[gnu::noinline]] task node_algorithm::set_up_and_deliver(exchange& x) {
  node_facts& facts = facts_.emplace(node_facts{hosts_});
  co_await set_up_nodes(all_, facts);
  if (facts.segment) memory_.emplace(all_.comm, facts.nodes, std::move(facts.segment), facts.oversubscribed);
  node_memory* const memory = memory_ ? &*memory_ : nullptr;
  if (facts.nodes.nodes() > 1) {
    many_.emplace(all_, facts.nodes, memory, facts.message_cost);
  } else {
    only_node_ = memory;
  }
  is_set_up_ = true;
  co_await deliver(x);
}

std::string node_algorithm::description() const {
  if (!many_) return "node";
  const topology& found = facts_->nodes;
  const bool fell_back = found.nodes() > hosts_.nodes() && found.smallest_node() == 1;
  const char* const lack =
      found.largest_node() == 1 ? "no shared memory; " : "no shared memory on some ranks; ";
  return std::string{"node ("} + (fell_back ? lack : "") + many_->description() + ")";
}

}  // namespace herald::detail
