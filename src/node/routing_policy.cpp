#include "node/routing_policy.hpp"

#include <algorithm>

namespace herald::detail {
namespace {

constexpr std::size_t copied_bytes_per_nanosecond = 10;

// Above this, messages go through the kernel. Their cost then outweighs the network's latency, so their
// number counts for more than the number of rounds.
constexpr std::chrono::microseconds dear_message{3};

}  // namespace

routing_policy::routing_policy(const topology& nodes, std::chrono::nanoseconds message_cost)
    : nodes_{nodes},
      message_bytes_{copied_bytes_per_nanosecond * message_cost.count()},
      messages_are_dear_{message_cost >= dear_message} {}

// Bundling saves a message at the price of copies: into and out of the bundle, and through shared memory at
// both ends. Leaders copy for the whole node, so each rank also bundles only its share of what they can take.
std::size_t routing_policy::bundled_bytes(int here, std::size_t receivers) const {
  constexpr std::size_t least = 256;
  constexpr std::size_t most = std::size_t{60} << 10;
  constexpr std::size_t per_leader = std::size_t{1} << 20;
  const std::size_t copies = nodes_.largest_node() > 1 ? 8 : 2;
  const int ranks = nodes_.size_of(here);
  const std::size_t share = per_leader * std::min(ranks, nodes_.nodes() - 1) / ranks;
  return std::min(std::clamp(message_bytes_ / copies, least, most), share / receivers);
}

// Whether one rank could forward all that a node bundles for the cost of a few messages. Magnitudes add where
// sizes multiply.
bool routing_policy::is_light(const agreement& previous) const {
  const int bundled = previous.size > magnitude(bundled_bytes(0, 1)) + 1 ? 0 : previous.size;
  const int from_a_node = magnitude(nodes_.largest_node()) + previous.receivers + std::max(bundled, 4);
  return from_a_node <=
         magnitude(std::max<std::size_t>(message_bytes_ * (nodes_.largest_node() > 1 ? 2 : 1) / 2, 32 << 10));
}

// A hub or a tree sends fewer messages than the other ways, but forwards the same bytes several times.
crossing::method routing_policy::best_crossing(const agreement& previous) const {
  using enum crossing::method;
  constexpr int few_partners = 8;
  constexpr int most_nodes_for_counters = 4096;
  const int nodes = nodes_.nodes();
  if (nodes <= 2) return direct;
  const bool light = is_light(previous);
  if (messages_are_dear_ && light)
    return nodes_.largest_node() > 1 && nodes <= 2 * few_partners ? hub : binary;
  if (nodes - 1 <= few_partners * nodes_.smallest_node()) return direct;
  return light ? nary : nodes <= most_nodes_for_counters ? pcx : nbx;
}

}  // namespace herald::detail
