// Failures that the ranks cannot agree on. `aborts` runs these one by one, and reads the job's last words.

#include "mpi_probe.hpp"
#include "support/exchanges.hpp"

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
