// Holds the message counts in docs/algorithms.md against the counters.

#include <array>
#include <map>

#include "core/traffic.hpp"

using namespace test;

namespace {

std::uint64_t rounds(int radix) {
  std::uint64_t count = 0;
  for (int reach = 1; reach < ranks(); reach *= radix) ++count;
  return count;
}

}  // namespace

TEST_CASE("no rank sends more messages than its algorithm's documented cost") {
  const std::uint64_t others = ranks() - 1;
  const std::uint64_t receivers = std::min<std::uint64_t>(others, 2);
  const std::uint64_t barrier = std::min<std::uint64_t>(others, 10);
  const std::map<std::string, std::uint64_t> bounds{
      {"allgather", rounds(2)},
      {"binary", rounds(2)},
      {"nary", 3 * rounds(4)},
      {"hub", rank() == 0 ? others : 1},
      {"pex", 7 * rounds(8)},
      {"pcx", receivers + 7 * rounds(8)},
      {"rsx", 2 * receivers + std::max(barrier, 7 * rounds(8))},
      {"nbx", receivers + barrier},
      {"ranges", rounds(2) + receivers},
      {"superset", others + barrier},
      {"allgather:mpi", 2},
      {"pex:mpi", 1},
      {"pcx:mpi", receivers + 1},
      {"nbx:mpi", receivers + 1},
      {"node", 16},
      {"auto", 16},
  };
  for_each_algorithm([&](const herald::algorithm& choice) {
    herald::notifier n{MPI_COMM_WORLD, choice};
    const std::array ring{(rank() + 1) % ranks(), (rank() + ranks() - 1) % ranks()};
    for (int call = 0; call < 3; ++call) {
      n.reset_counters();
      n.notify(ring);
    }
    REQUIRE(bounds.contains(choice.name));
    CHECK(n.counters().mpi_messages <= bounds.at(choice.name));
    // A named algorithm really talks through MPI.
    if (choice.name != "node" && choice.name != "auto" && ranks() > 1) CHECK(n.counters().mpi_messages > 0);
  });
}
