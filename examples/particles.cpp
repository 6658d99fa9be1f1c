// Particles drift around a ring whose parts move too. After each step, a route carries every particle to
// the rank that now owns its position. At the end, none is lost, doubled or misplaced.

#include <herald/herald.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

constexpr std::int64_t circumference = 1'000'000;
constexpr std::int64_t particle_count = 20'000;
constexpr int steps = 20;

struct particle {
  std::int64_t id;
  std::int64_t position;
  std::int64_t speed;
  bool operator==(const particle&) const = default;
};

particle at_step(std::int64_t id, int step) {
  const std::int64_t speed = id * id % 30'011;
  return {id, (id * 7919 + step * speed) % circumference, speed};
}

int owner(std::int64_t position, int step, int ranks) {
  return static_cast<int>((position + step * 12'345) % circumference * ranks / circumference);
}

bool simulate(herald::notifier& n) {
  std::vector<particle> particles;
  for (std::int64_t id = n.rank(); id < particle_count; id += n.size()) particles.push_back(at_step(id, 0));

  std::vector<int> owners;
  for (int step = 1; step <= steps; ++step) {
    owners.clear();
    for (particle& p : particles) {
      p.position = (p.position + p.speed) % circumference;
      owners.push_back(owner(p.position, step, n.size()));
    }
    particles = herald::route{n, owners}.forward(particles);
  }

  // The motion has a closed form, so each rank can tell which particles it should hold.
  std::vector<particle> expected;
  for (std::int64_t id = 0; id < particle_count; ++id) {
    const particle p = at_step(id, steps);
    if (owner(p.position, steps, n.size()) == n.rank()) expected.push_back(p);
  }
  std::ranges::sort(particles, {}, &particle::id);
  const bool right = particles == expected;
  std::printf("rank %d holds %zu particles: %s\n", n.rank(), particles.size(), right ? "right" : "WRONG");
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  herald::notifier n{MPI_COMM_WORLD};
  const bool right = simulate(n);
  MPI_Finalize();
  return right ? 0 : 1;
}
