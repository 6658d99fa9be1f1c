// A node's shared memory: private, gone with its ranks, and optional.

#include "support/exchanges.hpp"
#include "support/world.hpp"
#include "system_probe.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace stress {
namespace {

using namespace test;

namespace fs = std::filesystem;

// The address range of each of herald's segments in this process.
std::vector<std::string> mapped_segments() {
  std::vector<std::string> ranges;
  std::ifstream maps{"/proc/self/maps"};
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with("/memfd:herald (deleted)")) ranges.push_back(line.substr(0, line.find(' ')));
  }
  return ranges;
}

bool shares_memory(const herald::notifier& n) {
  return n.description().find("no shared memory") == std::string::npos;
}

TEST_SUITE("one node") {
  TEST_CASE("all ranks fall back together when one gets no shared memory") {
    const int last = test::ranks() - 1;
    const std::size_t segments = mapped_segments().size();
    for (const auto& failure : {std::pair{system_call::memfd_create, 0}, std::pair{system_call::open, last},
                                std::pair{system_call::mmap, 0}, std::pair{system_call::mmap, last}}) {
      for (const char* name : {"node", "auto"}) {
        INFO(name, ", step ", static_cast<int>(failure.first), " fails on rank ", failure.second);
        const test::fresh_comm comm;
        if (test::rank() == failure.second) failing_call = failure.first;
        herald::notifier n{comm, herald::parse_algorithm(name)};
        CHECK(delivers_a_few_rounds(n));
        CHECK(mapped_segments().size() == segments);
        if (name == std::string{"node"}) CHECK_FALSE(shares_memory(n));
        failing_call = system_call::none;
      }
    }
  }

  TEST_CASE("a segment has no name, is private to its user, and goes with its communicator") {
    const std::size_t segments = mapped_segments().size();
    {
      const test::fresh_comm comm;
      herald::notifier n{comm, herald::algo::node{}};
      CHECK(delivers_a_few_rounds(n));
      CHECK(shares_memory(n));
      CHECK(mapped_segments().size() == segments + 1);

      for (const std::string& range : mapped_segments()) {
        std::error_code needs_privilege;
        const fs::file_status file = fs::status("/proc/self/map_files/" + range, needs_privilege);
        if (needs_privilege) continue;
        CHECK(file.permissions() == (fs::perms::owner_read | fs::perms::owner_write));
      }
    }
    CHECK(mapped_segments().size() == segments);
  }
}

// small-dev-shm runs this, and looks at what is left.
TEST_CASE("a rank is killed in mid-call" * doctest::test_suite("fatal")) {
  bool doomed = false;
  const auto die_if_doomed = [&] {
    if (!doomed) return;
    std::cout << "killed with " << mapped_segments().size() << " segment\n" << std::flush;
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
