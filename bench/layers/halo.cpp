// Ghost exchanges of doubles between the neighbours on a periodic three-dimensional grid of ranks. An item is
// a ghost, and copies a random entry of its owner.

#include <herald/halo.hpp>

#include "layers/contest.hpp"
#include "layers/halo_peers.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <set>

namespace herald::bench::layers {
namespace {

struct variant {
  const char* name;
  bool accumulates = false;
  bool shuffles_ghosts = false;  ///< Otherwise each neighbour's are adjacent.
  double late_seconds = 0;       ///< A different rank computes this long before each call.
  bool sets_up = false;          ///< Each call first makes its halo.
};

std::vector<int> grid_neighbours(int rank, int ranks) {
  std::array<int, 3> lengths{};
  MPI_Dims_create(ranks, 3, lengths.data());
  std::set<int> found;
  int stride = 1;
  for (const int length : lengths) {
    const int place = rank / stride % length;
    for (const int step : {1, length - 1}) found.insert(rank + ((place + step) % length - place) * stride);
    stride *= length;
  }
  if (ranks > 1) found.erase(rank);
  return {found.begin(), found.end()};
}

ghost_plan plan_of(const contest& rules, bool shuffles_ghosts) {
  const int rank = rules.n.rank();
  ghost_plan plan{.comm = rules.n.comm(), .neighbours = grid_neighbours(rank, rules.n.size())};
  plan.each = static_cast<int>(rules.items / plan.neighbours.size());
  plan.owned_count = 4 * plan.each;

  std::vector<int> places(plan.each * plan.neighbours.size());
  std::iota(places.begin(), places.end(), 0);
  if (shuffles_ghosts) {
    std::ranges::shuffle(places, std::mt19937_64{rules.draw(rank, 0, 0)});
    // Every contender lists one neighbour's ghosts in ascending order.
    for (auto first = places.begin(); first != places.end(); first += plan.each)
      std::sort(first, first + plan.each);
    plan.places = places;
  }
  plan.owners.resize(places.size());
  plan.indices.resize(places.size());
  const auto entry = [&](int owner, int holder, int k) {
    return static_cast<int>(rules.draw(owner, holder, k) % plan.owned_count);
  };
  auto place = places.begin();
  for (const int neighbour : plan.neighbours) {
    for (int k = 0; k < plan.each; ++k, ++place) {
      plan.shared.push_back(entry(rank, neighbour, k));
      plan.owners[*place] = neighbour;
      plan.indices[*place] = entry(neighbour, rank, k);
    }
  }
  return plan;
}

// Whole numbers, whose sums are exact in any order.
double value_of(int rank, std::size_t round, int index) {
  return static_cast<double>((index * rounds + round) * 64 + rank);
}

class arrays {
 public:
  arrays(const ghost_plan& plan, int rank) : plan_{plan}, rank_{rank}, ghosts(plan.owners.size()) {
    for (std::size_t round = 0; round < rounds; ++round) owned[round] = first_owned(round);
  }

  bool verify(const ghost_exchange& exchange, std::size_t round, bool accumulates) {
    std::vector<double> expected_owned = owned[round] = first_owned(round);
    std::vector<double> copies(ghosts.size());
    for (std::size_t i = 0; i < copies.size(); ++i) {
      copies[i] = value_of(plan_.owners[i], round, plan_.indices[i]);
      ghosts[i] = accumulates ? copies[i] : -1;
    }
    for (const int index : plan_.shared)
      expected_owned[index] += accumulates ? value_of(rank_, round, index) : 0;
    exchange(owned[round].data());
    return ghosts == copies && owned[round] == expected_owned;
  }

 private:
  std::vector<double> first_owned(std::size_t round) const {
    std::vector<double> values(plan_.owned_count);
    for (int i = 0; i < plan_.owned_count; ++i) values[i] = value_of(rank_, round, i);
    return values;
  }

  const ghost_plan& plan_;
  int rank_;

 public:
  std::array<std::vector<double>, rounds> owned;
  std::vector<double> ghosts;
};

void compute_for(double seconds) {
  for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) continue;
}

void hold_variant(const contest& rules, const variant& kind) {
  const int rank = rules.n.rank();
  const int ranks = rules.n.size();
  const ghost_plan plan = plan_of(rules, kind.shuffles_ghosts);
  arrays data{plan, rank};

  const auto contender_for = [&](const std::string& name, bool is_peer, const ghost_exchange& exchange) {
    contender made{name, is_peer};
    if (!exchange) return made;
    made.call = [&, exchange, step = 0](std::size_t round, bool verify) mutable {
      if (verify) return data.verify(exchange, round, kind.accumulates);
      if (kind.late_seconds > 0 && ++step % ranks == rank) compute_for(kind.late_seconds);
      exchange(data.owned[round].data());
      return true;
    };
    return made;
  };

  if (kind.sets_up) {
    const auto make_and_update = [&](double* first) {
      const halo made{rules.n, plan.owned_count, plan.owners, plan.indices};
      made.update(std::span{first, made.owned_count()}, data.ghosts);
    };
    return rules.hold(
        kind.name, {contender_for("halo", false, make_and_update),
                    contender_for("PetscSF", true, set_up_star_forest_and_update(plan, data.ghosts.data()))});
  }

  const halo h{rules.n, plan.owned_count, plan.owners, plan.indices};
  std::vector<contender> contenders{contender_for("halo", false, [&](double* first) {
    const std::span owned{first, h.owned_count()};
    kind.accumulates ? h.accumulate(data.ghosts, owned, std::plus{}) : h.update(owned, data.ghosts);
  })};
  for (const auto& [name, exchange] : ghost_peers(plan, data.ghosts.data(), kind.accumulates)) {
    contenders.push_back(contender_for(name, true, exchange));
  }
  rules.hold(kind.name, contenders);
}

}  // namespace

void halo_contest(const contest& rules) {
  hold_variant(rules, {.name = "update"});
  hold_variant(rules, {.name = "accumulate", .accumulates = true});
  // With one neighbour, ghosts in any order are adjacent.
  if (rules.n.size() > 2) hold_variant(rules, {.name = "update of mixed ghosts", .shuffles_ghosts = true});
}

void new_halo_contest(const contest& rules) {
  hold_variant(rules, {.name = "set-up and one update", .sets_up = true});
}

void late_halo_contest(const contest& rules) {
  hold_variant(rules, {.name = "update with a rank 50 us late", .late_seconds = 50e-6});
}

}  // namespace herald::bench::layers
