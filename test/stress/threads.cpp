// Threads on separate communicators, under MPI_THREAD_MULTIPLE.

#include "support/algorithms.hpp"
#include "support/exchanges.hpp"
#include "support/world.hpp"

#include <doctest/doctest.h>

#include <list>
#include <thread>

// Turns the shared test main into a threaded one.
int MPI_Init(int* argc, char*** argv) {
  int provided = 0;
  return PMPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &provided);
}

namespace stress {
namespace {

using namespace test;

TEST_CASE("threads set up, use and free their own communicators at once") {
  int level = 0;
  MPI_Query_thread(&level);
  REQUIRE(level == MPI_THREAD_MULTIPLE);

  const std::list<test::fresh_comm> parents(3);
  std::vector<std::jthread> threads;
  threads.reserve(parents.size());
  for (const test::fresh_comm& parent : parents) {
    threads.emplace_back([&parent, first_round = 1000 * threads.size()] {
      MPI_Comm comm = MPI_COMM_NULL;
      MPI_Comm_dup(parent, &comm);
      const auto body = [&](herald::notifier& n) {
        for (std::size_t round = first_round; round < first_round + 40; ++round) {
          CHECK(delivers(n, changing(n.size(), round, round % 8 == 0 ? 100'000 : 100), round));
        }
      };
      under_every_algorithm(body, comm);
      MPI_Comm_free(&comm);
    });
  }
}

TEST_CASE("one thread may start calls that another waits for, in any order") {
  const std::list<test::fresh_comm> comms(2);
  const pattern calls = ring(ranks(), 300'000);
  const mail_of<char> sent = compose<char>(calls, rank(), 0);
  std::vector<herald::pending<char>> started;
  std::jthread{[&] {
    for (const test::fresh_comm& comm : comms)
      started.push_back(
          herald::default_notifier(comm).start_payloadv(sent.receivers, sent.values, sent.offsets));
  }}.join();
  for (const int i : {rank() % 2, 1 - rank() % 2})
    CHECK(is_right(started[i].wait(), MPI_COMM_WORLD, calls, 0));
}

}  // namespace
}  // namespace stress
