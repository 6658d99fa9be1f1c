// A node's shared memory: private, gone with its ranks, and optional.

#include "support/exchanges.hpp"
#include "support/world.hpp"
#include "system_probe.hpp"

#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <iostream>
#include <sstream>

namespace stress {
namespace {

using namespace test;

struct mapped_segment {
  int id;
  std::size_t bytes;
  bool in_core_files;
};

std::vector<mapped_segment> mapped_segments() {
  std::vector<mapped_segment> found;
  std::ifstream maps{"/proc/self/smaps"};
  bool inside = false;
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with("/SYSV00000000 (deleted)")) {
      std::istringstream fields{line};
      std::string skipped;
      fields >> skipped >> skipped >> skipped >> skipped >> found.emplace_back().id;
      inside = true;
    } else if (inside && line.starts_with("Size:")) {
      found.back().bytes = std::stoul(line.substr(5)) << 10;
    } else if (inside && line.starts_with("VmFlags:")) {
      found.back().in_core_files = line.find(" dd") == std::string::npos;
      inside = false;
    }
  }
  return found;
}

std::vector<mapped_segment> segments_since(const std::vector<mapped_segment>& before) {
  std::vector<mapped_segment> now = mapped_segments();
  std::erase_if(now, [&](const mapped_segment& each) {
    return std::ranges::count(before, each.id, &mapped_segment::id) > 0;
  });
  return now;
}

bool shares_memory(const herald::notifier& n) {
  return n.description().find("no shared memory") == std::string::npos;
}

bool delivers_small_calls(herald::notifier& n) {
  bool right = true;
  for (int round = 0; round < 4; ++round) right &= delivers(n, changing(n.size(), round, 500), round);
  return right;
}

// Holds the segments that the process has kept, so that the next communicator needs a new one.
struct spares_in_use {
  spares_in_use() {
    MPI_Barrier(MPI_COMM_WORLD);  // A segment is spare only once all ranks have let go of it.
    for (const MPI_Comm comm : comms) herald::notifier{comm, herald::algo::node{}}.notify({});
  }
  std::array<test::fresh_comm, 2> comms;
};

class scoped_limit {
 public:
  scoped_limit(int resource, std::size_t bytes) : resource_{resource} {
    getrlimit(resource, &old_);
    const rlimit lowered{bytes, old_.rlim_max};
    setrlimit(resource, &lowered);
  }
  scoped_limit(const scoped_limit&) = delete;
  scoped_limit& operator=(const scoped_limit&) = delete;
  ~scoped_limit() { setrlimit(resource_, &old_); }

 private:
  int resource_;
  rlimit old_{};
};

TEST_SUITE("one node") {
  TEST_CASE("a rank that gets no shared memory is reached by messages") {
    const int last = test::ranks() - 1;
    for (const auto& failure : {std::pair{system_call::shmget, 0}, std::pair{system_call::attach, 1},
                                std::pair{system_call::attach, last}}) {
      for (const char* name : {"node", "auto"}) {
        INFO(name, ", step ", static_cast<int>(failure.first), " fails on rank ", failure.second);
        const spares_in_use taken;
        const test::fresh_comm comm;
        if (test::rank() == failure.second) failing_call = failure.first;
        herald::notifier n{comm, herald::parse_algorithm(name)};
        CHECK(delivers_a_few_rounds(n));
        CHECK_FALSE(shares_memory(n));
        failing_call = system_call::none;
      }
    }
  }

  TEST_CASE("long messages arrive where one rank cannot map the larger areas") {
    for (const char* nodes : {"a", "a,a,b"}) {
      setenv("HERALD_PRETEND_NODES", nodes, 1);
      const test::fresh_comm comm;
      herald::notifier n{comm, herald::algo::node{}};
      herald::notifier all_eager{comm, herald::algo::node{}, {.inline_bytes = SIZE_MAX}};
      CHECK(delivers_small_calls(n));
      if (test::rank() == 1) failing_call = system_call::attach;
      for (const std::size_t bytes : {40'000, 3'000'000, 100, 900'000}) {
        CHECK(delivers(n, ring(n.size(), bytes)));
        CHECK(delivers(all_eager, ring(n.size(), bytes)));
      }
      failing_call = system_call::none;
    }
    unsetenv("HERALD_PRETEND_NODES");
  }

  TEST_CASE(
      "a segment has no name, is small, private and in no core file, and serves the next communicator") {
    const spares_in_use taken;
    const std::vector<mapped_segment> before = mapped_segments();
    {
      const scoped_limit tiny_files{RLIMIT_FSIZE, 1 << 16};
      const test::fresh_comm comm;
      herald::notifier n{comm, herald::algo::node{}};
      CHECK(delivers_small_calls(n));
      CHECK(shares_memory(n));
      const std::vector<mapped_segment> made = segments_since(before);
      REQUIRE(made.size() == 1);
      CHECK(made[0].bytes <= std::size_t(n.size()) * (80 << 10));
      CHECK_FALSE(made[0].in_core_files);
      shmid_ds facts{};
      REQUIRE(shmctl(made[0].id, IPC_STAT, &facts) == 0);
      CHECK(facts.shm_perm.mode == (SHM_DEST | 0600));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    const std::vector<mapped_segment> kept = mapped_segments();
    const test::fresh_comm next;
    CHECK(delivers_small_calls(herald::default_notifier(next)));
    CHECK(segments_since(kept).empty());
  }

  TEST_CASE("a forked child keeps a large inbox as it was") {
    herald::notifier n{MPI_COMM_WORLD, herald::algo::node{}};
    const std::array next{(n.rank() + 1) % n.size()};
    std::vector<char> values(1 << 20, 1);
    herald::inbox<char> in = n.notify_payload(next, values, values.size());
    std::array<int, 2> pipe_ends{};
    REQUIRE(pipe(pipe_ends.data()) == 0);
    char go = 0;
    const pid_t child = fork();
    if (child == 0) {
      const bool kept =
          read(pipe_ends[0], &go, 1) == 1 && std::ranges::count(in.values(), 1) == std::ssize(values);
      std::ranges::fill(in.values(), 3);
      _exit(kept ? 0 : 1);
    }
    std::ranges::fill(values, 2);
    n.notify_payload(next, values, values.size(), in);
    REQUIRE(write(pipe_ends[1], &go, 1) == 1);
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
    CHECK(std::ranges::equal(in.values(), values));
    for (const int end : pipe_ends) close(end);
  }
}

// Its launcher gives each rank a user namespace.
TEST_CASE("ranks in containers share memory" * doctest::test_suite("cluster")) {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::node{}};
  CHECK(delivers_a_few_rounds(n));
  CHECK(delivers(n, ring(n.size(), 3'000'000)));
  CHECK(n.description() == "node");
}

// small-dev-shm runs this, and looks at what is left.
TEST_CASE("a rank is killed in mid-call" * doctest::test_suite("fatal")) {
  bool doomed = false;
  const auto die_if_doomed = [&] {
    if (!doomed) return;
    std::cout << "killed with" << (mapped_segments().empty() ? "out" : "") << " shared memory\n"
              << std::flush;
    raise(SIGKILL);
  };
  herald::notifier n{MPI_COMM_WORLD, herald::algo::node{}, {.before_stage = die_if_doomed}};
  CHECK(delivers_a_few_rounds(n));
  doomed = n.rank() == 0;
  delivers_a_few_rounds(n);
  FAIL("the job outlived its first rank");
}

}  // namespace
}  // namespace stress
