// Living beside the user's own MPI calls, and beside other ranks on the same core.

#include "support/algorithms.hpp"
#include "support/exchanges.hpp"
#include "support/world.hpp"
#include "system_probe.hpp"

#include <doctest/doctest.h>
#include <sched.h>
#include <unistd.h>

#include <optional>
#include <stdexcept>
#include <thread>

namespace stress {
namespace {

using namespace test;

TEST_CASE("a rank that waits in herald lets a peer's blocking send finish") {
  std::vector<char> data(1 << 20);
  const int bytes = static_cast<int>(data.size());
  under_every_algorithm([&](herald::notifier& n) {
    CHECK(delivers_a_few_rounds(n));  // set-up calls MPI anyway, so get it over with
    MPI_Request receive = MPI_REQUEST_NULL;
    if (n.rank() == 0) {
      MPI_Irecv(data.data(), bytes, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &receive);
      MPI_Send(nullptr, 0, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else if (n.rank() == 1) {
      MPI_Recv(nullptr, 0, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      usleep(2000);  // until rank 0 has left MPI
      MPI_Ssend(data.data(), bytes, MPI_CHAR, 0, 7, MPI_COMM_WORLD);
    }
    CHECK(delivers(n, ring(n.size(), 8)));
    MPI_Status status;
    MPI_Wait(&receive, &status);
    if (n.rank() == 0) CHECK(status.MPI_TAG == 7);
  });
}

// Also runs on UCX, set up so that a failed probe drives nothing.
TEST_CASE("a rank that waits in shared memory drives the user's collectives") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::node{}};
  CHECK(delivers_a_few_rounds(n));
  std::vector<int> sum(100'000, 1);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, sum.data(), static_cast<int>(sum.size()), MPI_INT, MPI_SUM, MPI_COMM_WORLD,
                 &request);
  if (n.rank() != 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
  herald::barrier(n);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(sum.back() == n.size());
}

// Runs alone, with each rank bound to a core.
TEST_CASE("a waiting rank keeps a core of its own" * doctest::test_suite("own cores")) {
  SKIP_UNLESS(std::thread::hardware_concurrency() >= static_cast<unsigned>(ranks()));
  under_every_algorithm([](herald::notifier& n) {
    CHECK(delivers_a_few_rounds(n));
    const long before = yields;
    if (n.rank() == 0) usleep(10'000);
    CHECK(delivers(n, ring(n.size(), 8)));
    CHECK(yields == before);
  });
}

// Runs alone, on an MPI that is told not to yield, as MPICH never does.
TEST_CASE("a waiting rank yields a core that it shares" * doctest::test_suite("one core")) {
  int core = sched_getcpu();
  MPI_Bcast(&core, 1, MPI_INT, 0, MPI_COMM_WORLD);
  cpu_set_t only{};
  CPU_SET(core, &only);
  REQUIRE(sched_setaffinity(0, sizeof only, &only) == 0);

  under_every_algorithm([](herald::notifier& n) {
    CHECK(delivers_a_few_rounds(n));
    const long before = yields;
    if (n.rank() == 0) usleep(50'000);
    CHECK(delivers(n, ring(n.size(), 8)));
    if (n.rank() == 1) CHECK(yields > before);
  });
}

TEST_CASE("an exception may destroy one rank's notifier while the others keep theirs") {
  const test::fresh_comm comm;
  for (const std::string& name : herald::algorithm_names()) {
    std::optional<herald::notifier> kept{std::in_place, comm, herald::parse_algorithm(name)};
    CHECK(delivers_a_few_rounds(*kept));
    const auto fail = [&] {
      const herald::notifier last_copy = *std::exchange(kept, std::nullopt);
      throw std::runtime_error{"on one rank"};
    };
    if (test::rank() == 0) CHECK_THROWS_AS(fail(), std::runtime_error);
    MPI_Barrier(comm);  // a destructor that communicated would never get here
  }
}

TEST_CASE("notifiers outlive MPI_Finalize") {
  static std::vector<herald::notifier> until_exit;
  under_every_algorithm([](herald::notifier& n) {
    CHECK(delivers_a_few_rounds(n));
    until_exit.push_back(n);
  });
}

}  // namespace
}  // namespace stress
