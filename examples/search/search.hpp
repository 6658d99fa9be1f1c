#pragma once

// Breadth-first search of a graph whose vertices are dealt to the ranks in blocks.

#include <herald/outbox.hpp>

#include "files/entries.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace search {

using herald::files::blocks;
using herald::files::entry;
using herald::files::row_block;
using vertex = std::uint64_t;

constexpr int unreached = -1;

/// A rank's part of a graph in which a few vertices have most of the edges. Any number of ranks gives the
/// same graph.
inline row_block power_law_graph(vertex vertices, int edges_per_vertex, int rank, int ranks) {
  const blocks owners{vertices, ranks};
  row_block graph{vertices, vertices, owners.first(rank), owners.first(rank + 1), {}};
  for (vertex from = graph.first_row; from < graph.end_row; ++from) {
    std::minstd_rand random{static_cast<std::uint32_t>(from * 0x9E3779B97F4A7C15 >> 32)};
    const auto uniform = [&] { return static_cast<double>(random()) / std::minstd_rand::modulus; };
    const double degree =
        std::min(edges_per_vertex / (2 * std::sqrt(uniform())), static_cast<double>(vertices));
    for (int edge = 0; edge < degree; ++edge) {
      const auto popular = static_cast<vertex>(std::pow(uniform(), 2) * static_cast<double>(vertices));
      graph.entries.push_back({from, popular * 1'000'003 % vertices});  // Spreads the hubs over the ranks.
    }
  }
  return graph;
}

/// The level of each of this rank's vertices. `graph.entries` must be sorted by row.
/// `exchange(outbox)` delivers one level's visits, and returns those that arrive.
template <class Exchange>
std::vector<int> levels(herald::notifier& n, const row_block& graph, vertex source, Exchange exchange) {
  const blocks owners{graph.rows, n.size()};
  std::vector<int> level(graph.end_row - graph.first_row, unreached);
  herald::outbox<vertex> visits;
  if (n.rank() == 0) visits.push(owners.owner(source), source);

  for (int depth = 0;; ++depth) {
    int any_visits = !visits.empty();
    MPI_Allreduce(MPI_IN_PLACE, &any_visits, 1, MPI_INT, MPI_LOR, n.comm());
    if (any_visits == 0) return level;

    for (const vertex v : exchange(visits)) {
      if (level[v - graph.first_row] != unreached) continue;
      level[v - graph.first_row] = depth;
      for (const entry& edge : std::ranges::equal_range(graph.entries, v, {}, &entry::row)) {
        visits.push(owners.owner(edge.column), edge.column);
      }
    }
  }
}

}  // namespace search
