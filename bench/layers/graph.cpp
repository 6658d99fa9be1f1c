// Making and freeing a distributed-graph communicator with random edges, beside MPI's own ways.

#include <herald/graph.hpp>

#include "layers/contest.hpp"

#include <algorithm>
#include <array>

namespace herald::bench::layers {

void graph_contest(const contest& rules) {
  // An item is an edge. No code has more, and MPI's time grows with their number.
  constexpr std::size_t most_edges = 10'000;
  if (rules.items > most_edges) return;

  notifier n = rules.n;
  const int rank = n.rank();
  const int edges = static_cast<int>(rules.items);
  std::array<std::vector<int>, rounds> receivers;
  std::array<std::vector<int>, rounds> sources;
  for (std::size_t round = 0; round < rounds; ++round) {
    for (int from = 0; from < n.size(); ++from) {
      for (int i = 0; i < edges; ++i) {
        const int to = static_cast<int>(rules.draw(from, round, i) % n.size());
        if (from == rank) receivers[round].push_back(to);
        if (to == rank) sources[round].push_back(from);
      }
    }
  }

  const auto has_sources = [&](MPI_Comm graph, std::size_t round) {
    int in = 0;
    int out = 0;
    int weighted = 0;
    MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
    std::vector<int> from(in);
    std::vector<int> to(out);
    MPI_Dist_graph_neighbors(graph, in, from.data(), MPI_UNWEIGHTED, out, to.data(), MPI_UNWEIGHTED);
    std::ranges::sort(from);
    return from == sources[round] && out == edges;
  };
  const auto made_and_freed = [&](auto make) {
    return [&, make](std::size_t round, bool verify) {
      MPI_Comm graph = make(receivers[round]);
      const bool is_right = !verify || has_sources(graph, round);
      MPI_Comm_free(&graph);
      return is_right;
    };
  };

  const auto with_herald = [&](const std::vector<int>& to) { return graph_communicator(n, to); };
  const auto general = [&](const std::vector<int>& to) {
    MPI_Comm graph = MPI_COMM_NULL;
    MPI_Dist_graph_create(n.comm(), to.empty() ? 0 : 1, &rank, &edges, to.data(), MPI_UNWEIGHTED,
                          MPI_INFO_NULL, 0, &graph);
    return graph;
  };
  const auto adjacent = [&](const std::vector<int>& to) {
    std::vector<int> counts(n.size());
    for (const int receiver : to) ++counts[receiver];
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT, counts.data(), 1, MPI_INT, n.comm());
    std::vector<int> from;
    for (int sender = 0; sender < n.size(); ++sender) from.insert(from.end(), counts[sender], sender);
    MPI_Comm graph = MPI_COMM_NULL;
    MPI_Dist_graph_create_adjacent(n.comm(), static_cast<int>(from.size()), from.data(), MPI_UNWEIGHTED,
                                   edges, to.data(), MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph);
    return graph;
  };

  rules.hold("random edges", {{"graph_communicator", false, made_and_freed(with_herald)},
                              {"MPI_Dist_graph_create", true, made_and_freed(general)},
                              {"MPI_Alltoall, then adjacent", true, made_and_freed(adjacent)}});
}

}  // namespace herald::bench::layers
