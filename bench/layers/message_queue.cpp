// Random 8-byte updates of a table, and chains of items that handlers pass on, through three kinds of queue.
// An item is one update or one hop, so few items make a short burst.

#include <herald/message_queue.hpp>

#include "layers/contest.hpp"
#include "layers/queue_peers.hpp"

#include <algorithm>
#include <array>

namespace herald::bench::layers {
namespace {

constexpr std::size_t table_entries = 1 << 15;
constexpr queue_item hops_left = 63;  // The bits of an item that count them.

/// Knuth's linear congruential generator: cheap, so that the queues are what is timed.
queue_item after(queue_item item) { return item * 6364136223846793005U + 1442695040888963407U; }

int owner_of(queue_item item, int ranks) { return static_cast<int>((item >> 32) * ranks >> 32); }
void update(std::uint64_t* table, queue_item item) { table[(item >> 16) % table_entries] += item; }

template <bool Chains>
struct workload {
  std::size_t produced;
  int ranks;

  void produce(queue_item item, auto send) const {
    for (std::size_t i = 0; i < produced; ++i) {
      item = after(item);
      send(Chains ? (item & ~hops_left) + 19 + (item >> 40) % 41 : item);
    }
  }

  static bool goes_on(queue_item item) { return Chains && (item & hops_left) != 0; }
  static queue_item next_hop(queue_item item) { return (after(item) & ~hops_left) + (item & hops_left) - 1; }

  void run(auto& queue, queue_item seed, std::uint64_t* table) const {
    const auto send = [&queue, size = ranks](queue_item item) { queue.send(owner_of(item, size), item); };
    queue.run([&] { produce(seed, send); },
              [=](int, queue_item item) {
                update(table, item);
                if (goes_on(item)) send(next_hop(item));
              });
  }

  /// This rank's table after one run, worked out without communication.
  std::vector<std::uint64_t> expected(const contest& rules, std::size_t round) const {
    std::vector<std::uint64_t> table(table_entries);
    for (int from = 0, rank = rules.n.rank(); from < ranks; ++from) {
      produce(rules.draw(from, round, 0), [&](queue_item item) {
        for (;; item = next_hop(item)) {
          if (owner_of(item, ranks) == rank) update(table.data(), item);
          if (!goes_on(item)) break;
        }
      });
    }
    return table;
  }
};

template <bool Chains>
void hold(const contest& rules, const char* pattern, std::size_t produced) {
  const workload<Chains> work{produced, rules.n.size()};
  std::array<queue_item, rounds> seeds{};
  std::array<std::vector<std::uint64_t>, rounds> expected;
  for (std::size_t round = 0; round < rounds; ++round) {
    seeds[round] = rules.draw(rules.n.rank(), round, 0);
    expected[round] = work.expected(rules, round);
  }

  std::vector<std::uint64_t> table(table_entries);
  const auto through = [&](auto& queue) {
    return [&](std::size_t round, bool verify) {
      if (verify) std::ranges::fill(table, 0);
      work.run(queue, seeds[round], table.data());
      return !verify || table == expected[round];
    };
  };
  message_queue<queue_item> ours{rules.n};
  // Which buffers suit MPI best varies: those that it sends eagerly, or large ones.
  constexpr int eager = 480;
  constexpr int large = 32768;
  const MPI_Comm comm = rules.n.comm();
  aggregator eager_aggregator{comm, eager};
  aggregator large_aggregator{comm, large};
  alltoallv_rounds eager_rounds{comm, eager};
  alltoallv_rounds large_rounds{comm, large};
  rules.hold(pattern, {{"message_queue", false, through(ours)},
                       {"aggregator, 4 kB", true, through(eager_aggregator)},
                       {"aggregator, 256 KiB", true, through(large_aggregator)},
                       {"MPI_Alltoallv, 4 kB", true, through(eager_rounds)},
                       {"MPI_Alltoallv, 256 KiB", true, through(large_rounds)}});
}

}  // namespace

void message_queue_contest(const contest& rules) {
  hold<false>(rules, "random updates", rules.items);
  hold<true>(rules, "chains of 20 to 60 hops", (rules.items + 39) / 40);
}

}  // namespace herald::bench::layers
