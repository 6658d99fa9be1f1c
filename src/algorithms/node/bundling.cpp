#include "algorithms/node/bundling.hpp"

#include <algorithm>

namespace herald::detail {
namespace {

// Bundling saves a message at the price of copies. Messages are dearest where they take processor time from
// all ranks.
std::size_t worth_a_message(const placement& nodes) { return std::size_t{nodes.crowded ? 48U : 4U} << 10; }

// Whether one rank could forward all that a node bundles with ease. Magnitudes add where sizes multiply.
bool is_light(const placement& nodes, const verdict& previous) {
  const int carried = previous.size > magnitude(worth_a_message(nodes)) + 1 ? 0 : previous.size;
  const int from_a_node = magnitude(nodes.largest_node()) + previous.receivers +
                          std::max<int>(carried, magnitude(sizeof(record)));
  const std::size_t easy = std::size_t{nodes.crowded && nodes.largest_node() > 1 ? 256U : 32U} << 10;
  return from_a_node <= magnitude(easy);
}

}  // namespace

// Gateways copy for the whole node, so each rank bundles only its share of what they can take.
std::size_t bundled_bytes(const placement& nodes, int here, std::size_t receivers) {
  constexpr std::size_t per_gateway = std::size_t{1} << 20;
  const int ranks = nodes.size_of(here);
  const std::size_t share = per_gateway * std::min(ranks, nodes.nodes() - 1) / ranks;
  return std::min(worth_a_message(nodes), share / receivers);
}

// A hub or a tree sends fewer messages than the other ways, but forwards the same bytes several times.
crossing::method best_crossing(const placement& nodes, const verdict& previous) {
  using enum crossing::method;
  constexpr int few_partners = 8;
  const bool light = is_light(nodes, previous);
  if (nodes.crowded && light && nodes.nodes() > 2) {
    return nodes.largest_node() > 1 && nodes.nodes() <= 2 * few_partners ? hub : tree;
  }
  if (nodes.nodes() - 1 <= few_partners * nodes.smallest_node()) return direct;
  return light ? tree : nbx;
}

}  // namespace herald::detail
