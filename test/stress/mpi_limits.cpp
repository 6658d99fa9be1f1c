// What MPI has little of, or fails to give: tags, counts, communicators and windows.

#include "mpi_probe.hpp"
#include "support/algorithms.hpp"
#include "support/exchanges.hpp"
#include "support/world.hpp"
#include "system_probe.hpp"

#include <doctest/doctest.h>

#include <filesystem>

namespace stress {
namespace {

using namespace test;

std::ptrdiff_t open_files() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {});
}

void use_and_free_communicators(int count) {
  const std::vector<std::string> names = herald::algorithm_names();
  const auto use_and_free = [&](int times) {
    bool right = true;
    for (int i = 0; i < times; ++i) {
      const test::fresh_comm comm;
      herald::notifier n{comm, herald::parse_algorithm(names[i % names.size()])};
      for (int call = 0; call < 3; ++call) right &= delivers(n, ring(n.size(), 64), call);
    }
    return right;
  };

  CHECK(use_and_free(static_cast<int>(names.size())));  // MPI loads plug-ins and opens files on first use
  const std::ptrdiff_t files = open_files();
  const std::size_t shared_bytes = memory_bytes("RssShmem");
  const mpi_probe mpi;
  CHECK(use_and_free(count));
  // Freeing waits for nobody, so the last of each is left for later.
  CHECK(mpi->communicators <= 1);
  CHECK(mpi->windows <= 1);
  CHECK(open_files() == files);
  CHECK(memory_bytes("RssShmem") <= shared_bytes + (8 << 20));
}

TEST_CASE("a freed communicator takes herald's resources with it") { use_and_free_communicators(48); }

TEST_CASE("10,000 communicators are made, used and freed" * doctest::test_suite("slow")) {
  use_and_free_communicators(10'000);
}

TEST_CASE("more notifiers than MPICH has communicators share one duplicate") {
  const test::fresh_comm comm;
  const mpi_probe mpi;
  std::vector<herald::notifier> notifiers;
  notifiers.reserve(5000);
  while (notifiers.size() < 5000) notifiers.emplace_back(comm);
  CHECK(delivers_a_few_rounds(notifiers.front()));
  CHECK(delivers_a_few_rounds(notifiers.back()));
  CHECK(mpi->communicators <= 1);  // It may also have closed one that an earlier test freed.
}

TEST_CASE("tags wrap under a tiny limit") {
  const mpi_probe mpi;
  mpi->tag_limit = 63;
  const test::fresh_comm comm;
  const auto body = [&](herald::notifier& n) {
    bool right = true;
    for (int round = 0; round < 140; ++round) right &= delivers(n, changing(n.size(), round, 20'000), round);
    CHECK(right);
  };
  under_every_algorithm(body, comm);
  CHECK(mpi->largest_tag > 0);
  CHECK(mpi->largest_tag <= 63);
}

// Open MPI's are slow and hang after 2^24 calls, and SimGrid's MPI_Ibarrier is no barrier.
TEST_CASE("only the algorithms on MPI's collectives use those") {
  herald::default_notifier(MPI_COMM_WORLD);  // The ranks meet once, to duplicate the communicator.
  const mpi_probe mpi;
  under_every_algorithm([&](herald::notifier& n) {
    mpi->library_collectives = 0;
    CHECK(delivers_a_few_rounds(n));
    CHECK((mpi->library_collectives > 0) == n.description().ends_with(":mpi"));
  });
}

TEST_CASE("messages longer than the chunk limit travel in pieces") {
  constexpr std::size_t chunk = 1000;
  const test::fresh_comm comm;
  const mpi_probe mpi;
  const auto body = [&](herald::notifier& n) {
    for (const std::size_t bytes : {chunk - 1, chunk, chunk + 1, 2 * chunk, 300 * chunk + 7}) {
      CAPTURE(bytes);
      CHECK(delivers(n, ring(n.size(), bytes)));
    }
    CHECK(mpi->longest_send <= chunk);
  };
  under_every_algorithm(body, comm, {.chunk_bytes = chunk});
  CHECK(mpi->longest_send == chunk);
}

TEST_CASE("nary's leaves are BOTTOM consecutive ranks, which exchange first") {
  SKIP_UNLESS(ranks() == 7);
  herald::notifier n{MPI_COMM_WORLD, herald::algo::nary{.top = 4, .interior = 8, .bottom = 3}};
  const mpi_probe mpi;
  n.notify({});
  // Leaves {0, 1, 2}, {3, 4, 5} and {6}, whose missing ranks 4 and 5 stand in for.
  const std::vector<std::vector<int>> wanted{{1, 2, 3, 6}, {2, 0, 4}, {0, 1, 5},   {4, 5, 6, 0},
                                             {5, 3, 1},    {3, 4, 2}, {4, 5, 0, 3}};
  std::vector<int> receivers;
  for (const mpi_send& each : mpi->sends) receivers.push_back(each.to);
  CHECK(receivers == wanted[rank()]);
}

TEST_CASE("eight bytes travel with eight of envelope") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::nbx{}};
  const mpi_probe mpi;
  CHECK(delivers(n, ring(n.size(), 8)));
  constexpr std::size_t agreement = 8;
  CHECK(mpi->longest_send == 8 + 8 + agreement);
}

TEST_CASE("long data leaves before anything else, in every call") {
  constexpr std::size_t bytes = 200'000;
  setenv("HERALD_SHARED_MEMORY", "0", 1);
  const test::fresh_comm comm;
  const auto body = [&](herald::notifier& n) {
    CHECK(delivers_a_few_rounds(n));
    const herald::route to_next{n, std::vector{(n.rank() + 1) % n.size()}};
    const std::vector<char> data(bytes * n.size());
    std::vector<char> result(data.size());
    const std::vector<std::function<void()>> calls{
        [&] { CHECK(delivers(n, ring(n.size(), bytes))); },
        [&] { to_next.forward(std::span{data}.first(bytes), bytes); },
        [&] { herald::alltoall(n, data, result); }};
    for (const auto& call : calls) {
      const mpi_probe mpi;
      call();
      REQUIRE(!mpi->sends.empty());
      CHECK(mpi->sends[0].bytes == bytes);
    }
  };
  under_every_algorithm(body, comm);
  unsetenv("HERALD_SHARED_MEMORY");
}

TEST_CASE("rsx runs as pcx on every rank when one gets no window") {
  const test::fresh_comm comm;
  const mpi_probe mpi;
  mpi->refuse_windows = test::rank() == test::ranks() - 1;
  herald::notifier n{comm, herald::algo::rsx{}};
  CHECK(delivers_a_few_rounds(n));
  CHECK(n.description().find("as pcx") != std::string::npos);
  // The refusal was staged: every rank does have the window, and MPICH aborts at the end if one is left.
  for (MPI_Win& window : mpi->made_windows) MPI_Win_free(&window);
}

TEST_CASE("rsx works where MPI_Win_create is known to fail") {
  // The halves race each other, so one attempt proves little.
  for (int attempt = 0; attempt < 20; ++attempt) {
    const test::fresh_comm both_halves_at_once{test::rank() % 2};
    const test::fresh_comm one_rank{test::rank()};
    for (const MPI_Comm comm : {MPI_Comm{both_halves_at_once}, MPI_Comm{one_rank}}) {
      herald::notifier n{comm, herald::algo::rsx{}};
      CHECK(delivers_a_few_rounds(n));
    }
  }
}

}  // namespace
}  // namespace stress
