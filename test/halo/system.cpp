// A system that refuses shared memory, threads, and a neighbour that never comes.

#include "halo/oracle.hpp"
#include "stress/system_probe.hpp"

#include <cstdlib>
#include <list>
#include <thread>

// MPI takes other paths with threads, so only some launches ask for them.
int MPI_Init(int* argc, char*** argv) {
  int provided = 0;
  const int level = std::getenv("TEST_WITH_THREADS") != nullptr ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  return PMPI_Init_thread(argc, argv, level, &provided);
}

namespace {

using test::pattern;
using test::values;

TEST_CASE("a rank that cannot create or attach shared memory uses messages") {
  SKIP_UNLESS(test::ranks() > 1);
  herald::notifier n{MPI_COMM_WORLD};
  const pattern p = pattern::ring(40);
  for (const auto refused : {stress::system_call::shmget, stress::system_call::attach}) {
    const herald::halo h = p.make(n);
    for (int step = 0; step < 3; ++step) p.check(h, step);

    // The rings are in use, and cannot grow. No spare segment is this large.
    if (test::is_last_rank()) stress::failing_call = refused;
    n.reset_counters();
    for (int step = 0; step < 6; ++step) p.check(h, step, step % 2 == 0 ? 4000 : 1);
    stress::failing_call = stress::system_call::none;
    // The last rank has no ring to write to, or cannot read those of its neighbours, such as rank 0.
    const herald::counters sent = n.counters();
    if (refused == stress::system_call::attach) {
      if (test::rank() == 0) CHECK(sent.mpi_messages >= sent.calls);
    } else if (test::is_last_rank()) {
      CHECK(sent.mpi_messages >= sent.messages);
    }
  }
}

TEST_CASE("threads on separate communicators advance each other's exchanges safely") {
  int level = 0;
  MPI_Query_thread(&level);
  SKIP_UNLESS(level == MPI_THREAD_MULTIPLE);
  const std::list<test::fresh_comm> comms(2);
  const pattern p = pattern::ring(30);
  std::vector<std::jthread> threads;
  threads.reserve(comms.size());
  for (const test::fresh_comm& comm : comms) {
    threads.emplace_back([&] {
      const auto body = [&](herald::notifier& n) {
        const herald::halo h = p.make(n);
        for (int step = 0; step < 60; ++step) {
          values ghosts = p.ghosts(step);
          herald::pending_exchange exchange = h.start_update(p.owned(step), ghosts);
          std::this_thread::yield();
          exchange.wait();
          CHECK((ghosts == p.updated(step)));
          p.check(h, -step);
        }
      };
      test::on_both_paths(body, comm);
    });
  }
}

// Its launch reads the job's last words.
TEST_CASE("HERALD_TIMEOUT names the neighbour that is missing" * doctest::test_suite("fatal")) {
  const pattern p = pattern::ring(3);
  const herald::halo h = p.make(herald::notifier{MPI_COMM_WORLD});
  if (test::rank() == 0) p.check_update(h, 0);
  MPI_Barrier(MPI_COMM_WORLD);
  FAIL("the job went on");
}

}  // namespace
