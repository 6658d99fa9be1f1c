// Failures that the ranks cannot agree on. `aborts` runs these one by one, and reads the job's last words.

#include "mpi_probe.hpp"
#include "support/exchanges.hpp"
#include "support/world.hpp"

#include <doctest/doctest.h>

#include <stdexcept>

namespace stress {
namespace {

TEST_SUITE("fatal") {
  TEST_CASE("an exception in mid-call") {
    bool doomed = false;
    const auto throw_if_doomed = [&] {
      if (doomed) throw std::runtime_error{"the roof fell in"};
    };
    herald::notifier n{MPI_COMM_WORLD, {}, {.before_stage = throw_if_doomed}};
    CHECK(test::delivers_a_few_rounds(n));
    doomed = n.rank() == 1;
    test::delivers_a_few_rounds(n);
    FAIL("the job went on");
  }

  TEST_CASE("a rank finalizes without making a call") {
    herald::notifier n{MPI_COMM_WORLD};
    CHECK(test::delivers_a_few_rounds(n));
    if (n.rank() == 1) return;
    n.notify({});
    FAIL("the job went on");
  }

  TEST_CASE("a rank frees without making a call") {
    {
      const test::fresh_comm comm;
      herald::notifier n{comm, herald::algo::nbx{}};
      if (n.rank() == 1) herald::barrier(n);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    FAIL("the job went on");
  }

  TEST_CASE("a rank never comes") {
    setenv("HERALD_TIMEOUT", "0.5", 1);
    herald::notifier n{MPI_COMM_WORLD};
    CHECK(test::delivers_a_few_rounds(n));
    if (n.rank() == 0) herald::barrier(n);
    MPI_Barrier(MPI_COMM_WORLD);
    FAIL("the job went on");
  }

  TEST_CASE("a dropped call has lent its input to a rank that never comes") {
    setenv("HERALD_TIMEOUT", "0.5", 1);
    herald::notifier n{MPI_COMM_WORLD, herald::algo::binary{}};
    const std::vector<int> to{1};
    const std::vector<char> values(1 << 20);
    const auto test_and_throw = [&] {
      auto call = n.start_payload(to, values, values.size());
      call.test();
      throw std::runtime_error{"unwinding"};
    };
    if (n.rank() == 0) CHECK_THROWS(test_and_throw());
    MPI_Barrier(MPI_COMM_WORLD);
    FAIL("the job went on");
  }

  TEST_CASE("a trusted callback omits a sender") {
    int call = 0;
    const auto callback = [&](auto, auto&, std::vector<int>& senders) {
      senders.assign(call > 0 && test::rank() == 1, 0);
    };
    herald::notifier n{MPI_COMM_WORLD, herald::algo::superset{callback, true}};
    for (; call < 2; ++call) n.notify(std::vector<int>(n.rank() == 0 ? 1 : 0, 1));
    MPI_Barrier(MPI_COMM_WORLD);
    FAIL("the job went on");
  }

  TEST_CASE("an MPI error in mid-call") {
    herald::notifier n{MPI_COMM_WORLD, herald::algo::binary{}};
    const mpi_probe mpi;
    mpi->refuse_sends = n.rank() == 1;
    test::delivers_a_few_rounds(n);
    FAIL("the job went on");
  }
}

}  // namespace
}  // namespace stress
