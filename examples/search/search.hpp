#pragma once

// Breadth-first search of a graph whose vertices are dealt to the ranks in blocks.

#include <herald/herald.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <random>
#include <vector>

namespace search {

using vertex = std::uint64_t;

constexpr int unreached = -1;

struct edge {
  vertex from;
  vertex to;
};

/// One rank's part of a directed graph: a block of vertices, and the edges that leave them.
struct graph_part {
  graph_part(vertex all, int rank, int ranks)
      : vertices{all},
        block{all / ranks + 1},
        first{std::min(all, rank * block)},
        end{std::min(all, first + block)} {}

  int owner(vertex v) const { return static_cast<int>(v / block); }
  bool owns(vertex v) const { return first <= v && v < end; }

  vertex vertices;  ///< In the whole graph.
  vertex block;
  vertex first;
  vertex end;
  std::vector<edge> edges;  ///< Sorted by `from`.
};

/// A rank's part of a graph in which a few vertices have most of the edges. Any number of ranks gives the
/// same graph.
inline graph_part power_law_graph(vertex vertices, int edges_per_vertex, int rank, int ranks) {
  graph_part graph{vertices, rank, ranks};
  for (vertex from = graph.first; from < graph.end; ++from) {
    std::minstd_rand random{static_cast<std::uint32_t>(from * 0x9E3779B97F4A7C15 >> 32)};
    const auto uniform = [&] { return static_cast<double>(random()) / std::minstd_rand::modulus; };
    const double degree =
        std::min(edges_per_vertex / (2 * std::sqrt(uniform())), static_cast<double>(vertices));
    for (int i = 0; i < degree; ++i) {
      const auto popular = static_cast<vertex>(std::pow(uniform(), 2) * static_cast<double>(vertices));
      graph.edges.push_back({from, popular * 1'000'003 % vertices});  // Spreads the hubs over the ranks.
    }
  }
  return graph;
}

/// The level of each of this rank's vertices.
/// `exchange(outbox)` delivers one level's visits, and returns those that arrive.
template <class Exchange>
std::vector<int> levels(herald::notifier& n, const graph_part& graph, vertex source, Exchange exchange) {
  std::vector<int> level(graph.end - graph.first, unreached);
  herald::outbox<vertex> visits;
  if (n.rank() == 0) visits.push(graph.owner(source), source);

  for (int depth = 0; herald::allreduce(n, !visits.empty(), std::logical_or{}); ++depth) {
    for (const vertex v : exchange(visits)) {
      if (level[v - graph.first] != unreached) continue;
      level[v - graph.first] = depth;
      for (const edge& each : std::ranges::equal_range(graph.edges, v, {}, &edge::from)) {
        visits.push(graph.owner(each.to), each.to);
      }
    }
  }
  return level;
}

}  // namespace search
