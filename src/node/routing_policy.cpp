#include "node/routing_policy.hpp"

#include <algorithm>

namespace herald::detail {
namespace {

// From this cost on, messages go through the kernel. Their number then counts for more than the number of
// rounds, and a few more copies hardly matter beside the kernel's own.
constexpr std::chrono::microseconds dear_message{3};
constexpr std::size_t bundled_if_dear = std::size_t{48} << 10;

constexpr std::uint8_t least_envelope = magnitude(2 * sizeof(std::uint64_t));

// Bundling saves a message at the price of two copies, or four through shared memory. Those count double, as
// the link waits for them.
std::size_t worth_a_cheap_message(const topology& nodes, std::chrono::nanoseconds message_cost) {
  constexpr std::size_t copied_bytes_per_nanosecond = 7;
  constexpr std::size_t least = 256;
  const std::size_t copies = nodes.largest_node() > 1 ? 2 * 4 : 2;
  return std::max(least, copied_bytes_per_nanosecond * message_cost.count() / copies);
}

}  // namespace

routing_policy::routing_policy(const topology& nodes, std::chrono::nanoseconds message_cost)
    : nodes_{nodes},
      messages_are_dear_{message_cost >= dear_message},
      worth_a_message_{messages_are_dear_ ? bundled_if_dear : worth_a_cheap_message(nodes, message_cost)} {}

// Leaders copy for the whole node, so each rank bundles only its share of what they can take.
std::size_t routing_policy::bundled_bytes(int here, std::size_t receivers) const {
  constexpr std::size_t per_leader = std::size_t{1} << 20;
  const int ranks = nodes_.size_of(here);
  const std::size_t share = per_leader * std::min(ranks, nodes_.nodes() - 1) / ranks;
  return std::min(worth_a_message_, share / receivers);
}

// A magnitude, and an upper bound: long data may hide shorter data.
int routing_policy::bundled_by_a_rank(const agreement& call) const {
  return call.receivers + std::clamp(call.size, least_envelope, magnitude(worth_a_message_));
}

bool routing_policy::had_long_data(const agreement& call) const {
  return call.size > magnitude(worth_a_message_);
}

// Whether one rank could forward all that a node bundles for the cost of a few messages. Magnitudes add where
// sizes multiply.
bool routing_policy::is_light(const agreement& call) const {
  const int each = std::max<int>(had_long_data(call) ? 0 : call.size, least_envelope);
  const std::size_t easy = std::size_t{messages_are_dear_ && nodes_.largest_node() > 1 ? 256U : 32U} << 10;
  return magnitude(nodes_.largest_node()) + call.receivers + each <= magnitude(easy);
}

// A hub or a tree sends fewer messages than the other ways, but forwards the same bytes several times. It
// also takes more rounds, during which long data cannot be received.
crossing::method routing_policy::best_method(const agreement& call) const {
  using enum crossing::method;
  constexpr int few_partners = 8;
  constexpr int most_nodes_for_counters = 4096;
  const int nodes = nodes_.nodes();
  if (nodes <= 2) return direct;
  const bool light = is_light(call);
  if (messages_are_dear_ && light && !had_long_data(call))
    return nodes_.largest_node() > 1 && nodes <= 2 * few_partners ? hub : binary;
  if (nodes - 1 <= few_partners * nodes_.smallest_node()) return direct;
  return light ? nary : nodes <= most_nodes_for_counters ? pcx : nbx;
}

// In a mesh most of a node's traffic goes to a few others, whose leaders would copy it all while the rest
// wait. Lanes spread it. They come cheap while there are idle ranks; after that each leader sends more.
int routing_policy::best_lanes(crossing::method how, const agreement& call) const {
  using enum crossing::method;
  if (how != direct && how != pcx && how != nbx) return 1;
  const int ranks = nodes_.smallest_node();
  const int traffic = magnitude(ranks) + bundled_by_a_rank(call);
  const auto lanes_that_each_get = [&](std::size_t messages_worth) {
    return 1 << std::clamp(traffic - magnitude(messages_worth * worth_a_message_), 0, 16);
  };
  // Among more nodes, only pairs with traffic cost a message: count one for each rank.
  const int pairs = how == direct ? nodes_.nodes() - 1 : ranks;
  const int on_idle_ranks = std::min(lanes_that_each_get(8), ranks / pairs);
  const int on_busy_ranks = std::min(lanes_that_each_get(64), 4 * ranks / pairs);
  return std::clamp(std::max(on_idle_ranks, on_busy_ranks), 1, ranks);
}

// Exchanges often alternate with small reductions, and a heavy call loses more on a light call's way than the
// reverse. So the heaviest recent call decides.
crossing::choice routing_policy::next_crossing(const agreement& previous) {
  std::shift_right(recent_.begin(), recent_.end(), 1);
  recent_.front() = previous;
  const agreement heaviest =
      std::ranges::max(recent_, {}, [this](const agreement& call) { return bundled_by_a_rank(call); });
  const crossing::method how = best_method(heaviest);
  return {how, best_lanes(how, heaviest)};
}

}  // namespace herald::detail
