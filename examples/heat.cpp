// Heat flow on a periodic mesh, as a time-step loop on a halo. Each edge is computed by one rank, so a step
// needs both directions: it updates the ghosts' temperatures, and accumulates the heat that flowed into them.
// Both overlap with work on the inner edges. Half way, the mesh is partitioned anew.

#include <herald/herald.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <numeric>
#include <span>
#include <unordered_map>
#include <vector>

namespace {

constexpr long side = 60;  // Vertex (x, y) has the id x + side * y.
constexpr int steps = 40;

struct edge {
  std::size_t from;
  std::size_t to;
};

/// What a rank knows of the mesh. Its vertices are numbered from 0: the owned ones, and then the ghosts.
struct part {
  std::vector<long> ghost_ids;
  std::vector<edge> inner_edges;
  std::vector<edge> edges_to_ghosts;
};

// The owner of a vertex computes the edges to its right and above it.
part part_around(const std::vector<long>& owned_ids) {
  std::unordered_map<long, std::size_t> number_of;
  for (const long id : owned_ids) number_of.emplace(id, number_of.size());

  part mesh;
  for (std::size_t vertex = 0; vertex < owned_ids.size(); ++vertex) {
    const long id = owned_ids[vertex];
    for (const long other : {id - id % side + (id + 1) % side, (id + side) % (side * side)}) {
      const auto [found, is_new] = number_of.emplace(other, number_of.size());
      if (is_new) mesh.ghost_ids.push_back(other);
      auto& edges = found->second < owned_ids.size() ? mesh.inner_edges : mesh.edges_to_ghosts;
      edges.push_back({vertex, found->second});
    }
  }
  return mesh;
}

void add_flows(std::span<const edge> edges, std::span<const double> temperature, std::span<double> heat) {
  for (const auto [from, to] : edges) {
    const double flow = 0.2 * (temperature[from] - temperature[to]);
    heat[from] -= flow;
    heat[to] += flow;
  }
}

void take_steps(const herald::notifier& n, const std::vector<long>& ids, std::vector<double>& temperature,
                int count) {
  // The only discovery. Nobody needs to know who owns a ghost.
  const part mesh = part_around(ids);
  const auto halo = herald::halo::from_ids(n, ids, mesh.ghost_ids);

  temperature.resize(halo.owned_count() + halo.ghost_count());
  std::vector<double> heat(temperature.size());
  const auto owned = [&](std::span<double> array) { return array.first(halo.owned_count()); };
  const auto ghosts = [&](std::span<double> array) { return array.last(halo.ghost_count()); };
  const std::span inner{mesh.inner_edges};

  for (int step = 0; step < count; ++step) {
    std::ranges::fill(heat, 0.0);

    auto update = halo.start_update(owned(temperature), ghosts(temperature));
    add_flows(inner.first(inner.size() / 2), temperature, heat);
    update.wait();
    add_flows(mesh.edges_to_ghosts, temperature, heat);

    // The other ranks' terms are added in `wait`, so this rank may go on adding its own.
    auto accumulation = halo.start_accumulate(ghosts(heat), owned(heat), std::plus{});
    add_flows(inner.subspan(inner.size() / 2), temperature, heat);
    accumulation.wait();

    for (std::size_t vertex = 0; vertex < ids.size(); ++vertex) temperature[vertex] += heat[vertex];
  }
  temperature.resize(ids.size());
}

double first_temperature(long id) { return static_cast<double>(id * id % 101); }

std::vector<double> serial_result() {
  std::vector<long> ids(side * side);
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<double> temperature(ids.size());
  std::ranges::transform(ids, temperature.begin(), first_temperature);
  const part mesh = part_around(ids);
  for (int step = 0; step < steps; ++step) {
    const std::vector<double> before = temperature;
    add_flows(mesh.inner_edges, before, temperature);
  }
  return temperature;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const herald::notifier n{MPI_COMM_WORLD};

  // At first, each rank owns some rows.
  std::vector<long> ids;
  std::vector<double> temperature;
  for (long id = n.rank() * side * side / n.size(); id < (n.rank() + 1) * side * side / n.size(); ++id) {
    ids.push_back(id);
    temperature.push_back(first_temperature(id));
  }
  take_steps(n, ids, temperature, steps / 2);

  // Then some columns. A route moves the vertices, and the next steps make a new halo.
  std::vector<int> new_owners(ids.size());
  std::ranges::transform(ids, new_owners.begin(),
                         [&](long id) { return static_cast<int>(id % side * n.size() / side); });
  const herald::route migration{n, new_owners};
  ids = migration.forward(ids);
  temperature = migration.forward(temperature);
  take_steps(n, ids, temperature, steps / 2);

  // The serial program adds the same terms in another order.
  const std::vector<double> serial = serial_result();
  const bool right = std::ranges::equal(
      ids, temperature, [&](long id, double value) { return std::abs(value - serial[id]) < 1e-10; });
  std::printf("rank %d, %zu vertices: %s\n", n.rank(), ids.size(), right ? "right" : "WRONG");
  MPI_Finalize();
  return right ? 0 : 1;
}
