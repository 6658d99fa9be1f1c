// Connected components of a random graph, on a message queue. Each vertex takes the least label that it hears
// of, and tells its neighbours. The labels are compared with those of a serial union-find.

#include <herald/herald.hpp>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace {

constexpr int vertices = 20'000;
constexpr int edges = 15'000;

/// Any rank can work out any edge.
std::pair<int, int> edge(int number) {
  std::minstd_rand random{static_cast<unsigned>(number) * 2654435761U};
  return {random() % vertices, random() % vertices};
}

/// The label of vertex v is entry v / size of rank v % size: the least vertex in its component.
std::vector<int> components(const herald::notifier& n) {
  const int size = n.size();
  std::vector<int> label;
  for (int v = n.rank(); v < vertices; v += size) label.push_back(v);

  // An item tells a vertex of another one.
  herald::message_queue<std::pair<int, int>> q{n};
  const auto tell = [&](int v, int other) { q.send(v % size, {v, other}); };

  // First, each edge goes to the owners of its two ends.
  std::vector<std::vector<int>> neighbours(label.size());
  q.run(
      [&] {
        for (int number = n.rank(); number < edges; number += size) {
          const auto [a, b] = edge(number);
          tell(a, b);
          tell(b, a);
        }
      },
      [&](int /*sender*/, std::pair<int, int> item) {
        neighbours[item.first / size].push_back(item.second);
      });

  // Then labels spread until none falls any more. No rank needs to know how long that takes.
  const auto tell_neighbours = [&](std::size_t i) {
    for (const int neighbour : neighbours[i]) tell(neighbour, label[i]);
  };
  q.run(
      [&] {
        for (std::size_t i = 0; i < label.size(); ++i) tell_neighbours(i);
      },
      [&](int /*sender*/, std::pair<int, int> item) {
        const auto [v, heard] = item;
        if (heard >= label[v / size]) return;
        label[v / size] = heard;
        tell_neighbours(v / size);
      });
  return label;
}

std::vector<int> serial_components() {
  std::vector<int> parent(vertices);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int v) {
    for (; parent[v] != v; v = parent[v]) parent[v] = parent[parent[v]];
    return v;
  };
  for (int number = 0; number < edges; ++number) {
    const int a = root(edge(number).first);
    const int b = root(edge(number).second);
    parent[std::max(a, b)] = std::min(a, b);
  }
  for (int v = 0; v < vertices; ++v) parent[v] = root(v);
  return parent;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  herald::notifier n{MPI_COMM_WORLD};
  const std::vector<int> label = components(n);
  const std::vector<int> serial = serial_components();

  int roots = 0;
  int wrong = 0;
  for (int v = n.rank(); v < vertices; v += n.size()) {
    roots += label[v / n.size()] == v;
    wrong += label[v / n.size()] != serial[v];
  }
  roots = herald::allreduce(n, roots, std::plus{});
  wrong = herald::allreduce(n, wrong, std::plus{});
  if (n.rank() == 0) std::printf("%d components: %s\n", roots, wrong == 0 ? "right" : "WRONG");
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
