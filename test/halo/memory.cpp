// What a halo takes of the heap, of shared memory and of MPI.

#include "halo/oracle.hpp"
#include "stress/system_probe.hpp"
#include "support/allocations.hpp"

#include <cstdlib>
#include <fstream>
#include <optional>

namespace {

using test::pattern;
using test::values;

/// The System V shared memory that this process has mapped.
long shared_bytes() {
  std::ifstream maps{"/proc/self/maps"};
  long total = 0;
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/SYSV") == std::string::npos) continue;
    total += std::stol(line.substr(line.find('-') + 1), nullptr, 16) - std::stol(line, nullptr, 16);
  }
  return total;
}

bool has_one_node() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const bool has_all = test::ranks(node) == test::ranks();
  MPI_Comm_free(&node);
  return has_all && std::getenv("HERALD_PRETEND_NODES") == nullptr;
}

TEST_CASE("an exchange in steady state allocates nothing") {
  test::on_both_paths([](herald::notifier& n) {
    for (const pattern& p : {pattern::random(600), pattern::ring(3'000), pattern::chain(3)}) {
      const std::size_t at_start = test::allocations();
      const herald::halo h = p.make(n);
      values owned = p.owned(0);
      values ghosts = p.ghosts(0);
      values wide_owned = p.owned(0, 3);
      values wide_ghosts = p.ghosts(0, 3);
      const auto take_steps = [&](int steps) {
        for (int step = 0; step < steps; ++step) {
          h.update(owned, ghosts);
          herald::pending_exchange first = h.start_update(wide_owned, wide_ghosts, 3);
          herald::pending_exchange second = h.start_accumulate(ghosts, owned, test::in_order);
          second.wait();
          first.wait();
          h.accumulate(std::plus{}, herald::halo_field{owned, ghosts},
                       herald::halo_field{wide_owned, wide_ghosts, 3});
        }
      };
      take_steps(2);
      const std::size_t warm = test::allocations();
      take_steps(12);
      const std::size_t steady = test::allocations() - warm;
      CHECK(warm > at_start);
      CHECK(steady == 0);
    }
  });
}

TEST_CASE("only node and auto share memory, as much as the data needs, and a large ring goes with its halo") {
  SKIP_UNLESS(test::ranks() > 1);
  const pattern p = pattern::ring(100);
  test::for_each_algorithm(
      [&](const herald::algorithm& choice) {
        herald::notifier n{MPI_COMM_WORLD, choice};
        std::optional<herald::halo> h = p.make(n);
        const long before = shared_bytes();
        const auto mpi_messages_once_settled = [&](std::size_t width) {
          for (int step = 0; step < 3; ++step) p.check_update(*h, step, width);
          n.reset_counters();
          for (int step = 0; step < 3; ++step) p.check_update(*h, step, width);
          return n.counters().mpi_messages;
        };
        const std::size_t messages = mpi_messages_once_settled(1);
        const long narrow = shared_bytes() - before;
        if (to_string(choice) == "nbx") {
          CHECK(messages == 3 * h->receivers().size());
          CHECK(narrow == 0);
        } else if (!has_one_node()) {
          CHECK(messages <= 3 * h->receivers().size());
        } else {
          CHECK(messages == 0);
          CHECK(narrow < 200'000);
          CHECK(mpi_messages_once_settled(1000) == 0);
          CHECK(shared_bytes() - before > 1'000'000);
        }
        values ghosts = p.ghosts(0);
        h->start_update(p.owned(0), ghosts).wait();
        h.reset();
        CHECK(shared_bytes() - before <= narrow);
      },
      {"auto", "node", "nbx"});
}

TEST_CASE("small halos that come and go use the same segments again, but none that a rank still holds") {
  SKIP_UNLESS(test::ranks() > 1 && has_one_node());
  herald::notifier n{MPI_COMM_WORLD};
  std::optional<herald::halo> held;
  std::optional<pattern> held_pattern;
  for (int made = 0; made < 24; ++made) {
    if (made == 12) stress::failing_call = stress::system_call::shmget;
    const pattern p = pattern::ring(1 + 37 * made % 90);
    const herald::halo h = p.make(n);
    for (int step = 0; step < 3; ++step) p.check(h, made + step);
    n.reset_counters();
    p.check_update(h, -made);
    CHECK(n.counters().mpi_messages == 0);
    if (held) held_pattern->check(*held, made);
    if (made % 3 != 0) continue;
    held = h;
    held_pattern = p;
  }
  stress::failing_call = stress::system_call::none;
}

TEST_CASE("more halos may be alive than MPICH has communicators") {
  const herald::notifier n{MPI_COMM_WORLD};
  const pattern p = pattern::ring(1);
  std::vector<herald::halo> halos(n.size() <= 2 ? 2'500 : 20, p.make(n));
  for (herald::halo& h : halos) h = p.make(n);
  int step = 0;
  for (const herald::halo& h : halos) p.check(h, ++step);
}

}  // namespace
