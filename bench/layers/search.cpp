// The exchanges of the search example, level after level, beside MPI_Alltoall and MPI_Alltoallv.
// An item is an edge. Both contenders start from packed messages, and reuse their buffers.

#include "search/search.hpp"

#include "harness/world.hpp"
#include "layers/contest.hpp"

#include <array>
#include <numeric>

namespace herald::bench::layers {
namespace {

using search::vertex;

struct level {
  std::vector<int> receivers;
  std::vector<vertex> values;
  std::vector<std::size_t> offsets;
  std::vector<vertex> expected;
};

class dense_exchange {
 public:
  explicit dense_exchange(const notifier& n)
      : comm_{n.comm()},
        sent_counts_(n.size()),
        sent_starts_(n.size()),
        counts_(n.size()),
        starts_(n.size()) {}

  std::span<const vertex> operator()(const level& sent) {
    std::ranges::fill(sent_counts_, 0);
    for (std::size_t i = 0; i < sent.receivers.size(); ++i) {
      sent_counts_[sent.receivers[i]] = static_cast<int>(sent.offsets[i + 1] - sent.offsets[i]);
      sent_starts_[sent.receivers[i]] = static_cast<int>(sent.offsets[i]);
    }
    MPI_Alltoall(sent_counts_.data(), 1, MPI_INT, counts_.data(), 1, MPI_INT, comm_);
    std::exclusive_scan(counts_.begin(), counts_.end(), starts_.begin(), 0);
    const std::size_t total = starts_.back() + counts_.back();
    if (arrived_.size() < total) arrived_.resize(total);
    MPI_Alltoallv(sent.values.data(), sent_counts_.data(), sent_starts_.data(), MPI_UINT64_T, arrived_.data(),
                  counts_.data(), starts_.data(), MPI_UINT64_T, comm_);
    return {arrived_.data(), total};
  }

 private:
  MPI_Comm comm_;
  std::vector<int> sent_counts_, sent_starts_, counts_, starts_;
  std::vector<vertex> arrived_;
};

}  // namespace

void search_contest(const contest& rules) {
  constexpr int edges_per_vertex = 8;
  notifier n = rules.n;
  const vertex vertices = rules.items * n.size() / edges_per_vertex + 1;
  const search::graph_part graph = search::power_law_graph(vertices, edges_per_vertex, n.rank(), n.size());

  // Record one search for each round, with plain MPI as the reference.
  dense_exchange dense{n};
  std::array<std::vector<level>, rounds> searches;
  for (std::size_t round = 0; round < rounds; ++round) {
    search::levels(n, graph, rules.draw(0, round, 0) % vertices, [&](outbox<vertex>& visits) {
      const auto [receivers, values, offsets] = visits.pack();
      level& recorded = searches[round].emplace_back(level{{receivers.begin(), receivers.end()},
                                                           {values.begin(), values.end()},
                                                           {offsets.begin(), offsets.end()}});
      visits.clear();
      const std::span<const vertex> arrived = dense(recorded);
      recorded.expected.assign(arrived.begin(), arrived.end());
      return arrived;
    });
  }

  const auto is_right = [&](const level& sent, std::span<const vertex> arrived) {
    const auto is_owned = [&](vertex v) { return graph.owns(v); };
    const std::int64_t lost =
        harness::reduced(n.comm(), std::int64_t{std::ssize(sent.values) - std::ssize(arrived)}, MPI_SUM);
    return lost == 0 && std::ranges::all_of(arrived, is_owned) && std::ranges::equal(arrived, sent.expected);
  };
  const auto replay = [&](auto exchange) {
    return [&, exchange](std::size_t round, bool verify) {
      bool right = true;
      for (const level& sent : searches[round]) {
        const std::span<const vertex> arrived = exchange(sent);
        if (verify && !is_right(sent, arrived)) right = false;
      }
      return right;
    };
  };

  inbox<vertex> visited;
  const auto with_herald = [&](const level& sent) {
    n.notify_payloadv(sent.receivers, sent.values, sent.offsets, visited);
    return visited.values();
  };
  rules.hold("power-law graph",
             {{"search", false, replay(with_herald)}, {"MPI_Alltoallv", true, replay(std::ref(dense))}});
}

}  // namespace herald::bench::layers
