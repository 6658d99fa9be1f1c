// Building a route, sending 8-byte items along it and sending them back, beside Zoltan's communication plan.

#include <herald/route.hpp>

#include "harness/world.hpp"
#include "layers/contest.hpp"

#ifdef HERALD_HAVE_ZOLTAN
#include <zoltan_comm.h>
#endif

#include <algorithm>
#include <array>

namespace herald::bench::layers {
namespace {

struct item {
  std::uint32_t sender;
  std::uint32_t index;  // Counts on from round to round.
  auto operator<=>(const item&) const = default;
};

using owner_rule = int (*)(const contest& rules, int rank, std::size_t round, std::size_t index);

int scattered(const contest& rules, int rank, std::size_t round, std::size_t index) {
  return static_cast<int>(rules.draw(rank, round, index) % rules.n.size());
}

// Particles: four in five stay, and the others move to a neighbour.
int drifting(const contest& rules, int rank, std::size_t round, std::size_t index) {
  const std::uint64_t lot = rules.draw(rank, round, index) % 10;
  const int ranks = rules.n.size();
  return (rank + (lot == 0 ? 1 : 0) + (lot == 1 ? ranks - 1 : 0)) % ranks;
}

// A new partition of a space-filling curve: three consecutive ranks get a slice each.
int sliced(const contest& rules, int rank, std::size_t round, std::size_t index) {
  const std::size_t slice = (3 * index + round * rules.items / 4) / rules.items;
  return std::clamp(rank - 1 + static_cast<int>(slice), 0, rules.n.size() - 1);
}

void hold_contest(const contest& rules, const char* pattern, owner_rule owner) {
  const int rank = rules.n.rank();
  std::array<std::vector<int>, rounds> owners;
  std::array<std::vector<item>, rounds> items;
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < rules.items; ++i) {
      owners[round].push_back(owner(rules, rank, round, i));
      items[round].push_back(
          {static_cast<std::uint32_t>(rank), static_cast<std::uint32_t>(round * rules.items + i)});
    }
  }

  std::vector<item> arrived;
  std::vector<item> back(rules.items);
  const auto is_right = [&](std::size_t round) {
    const auto belongs_here = [&](item one) {
      const std::size_t index = one.index - round * rules.items;
      return index < rules.items && owner(rules, static_cast<int>(one.sender), round, index) == rank;
    };
    const std::int64_t lost =
        harness::reduced(rules.n.comm(), std::int64_t{std::ssize(back) - std::ssize(arrived)}, MPI_SUM);
    return lost == 0 && std::ranges::all_of(arrived, belongs_here) &&
           std::ranges::adjacent_find(arrived, std::greater_equal{}) == arrived.end() && back == items[round];
  };

  const auto with_herald = [&](std::size_t round, bool verify) {
    const route r{rules.n, owners[round]};
    r.forward(items[round], arrived);
    r.reverse(arrived, back);
    return !verify || is_right(round);
  };

  contender zoltan{"Zoltan_Comm", true};
#ifdef HERALD_HAVE_ZOLTAN
  zoltan.call = [&](std::size_t round, bool verify) {
    constexpr int tag = 100;
    const auto bytes = [](std::vector<item>& array) { return reinterpret_cast<char*>(array.data()); };
    ZOLTAN_COMM_OBJ* plan = nullptr;
    int arrivals = 0;
    Zoltan_Comm_Create(&plan, static_cast<int>(rules.items), owners[round].data(), rules.n.comm(), tag,
                       &arrivals);
    arrived.resize(arrivals);
    Zoltan_Comm_Do(plan, tag + 1, bytes(items[round]), sizeof(item), bytes(arrived));
    Zoltan_Comm_Do_Reverse(plan, tag + 2, bytes(arrived), sizeof(item), nullptr, bytes(back));
    Zoltan_Comm_Destroy(&plan);
    return !verify || is_right(round);
  };
#endif
  rules.hold(pattern, {{"route", false, with_herald}, zoltan});
}

}  // namespace

void route_contest(const contest& rules) {
  hold_contest(rules, "scattered", scattered);
  hold_contest(rules, "drifting", drifting);
  hold_contest(rules, "sliced", sliced);
}

}  // namespace herald::bench::layers
