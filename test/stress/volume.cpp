// Many calls, many messages, many bytes.

#include "support/algorithms.hpp"
#include "support/exchanges.hpp"
#include "support/world.hpp"
#include "system_probe.hpp"

#include <doctest/doctest.h>

namespace stress {
namespace {

using namespace test;

TEST_CASE("2,000 back-to-back calls never take each other's messages") {
  under_every_algorithm([](herald::notifier& n) {
    int wrong = 0;
    for (int round = 0; round < 2000; ++round) wrong += !delivers(n, changing(n.size(), round, 16), round);
    CHECK(wrong == 0);
  });
}

TEST_CASE("sizes either side of Open MPI's changes of protocol arrive whole") {
  under_every_algorithm([](herald::notifier& n) {
    for (const std::size_t limit : {1 << 10, 4 << 10, 64 << 10}) {
      // Headers, MPI's and herald's, count towards the limit.
      for (const int off : {-128, -96, -80, -64, -48, -32, -16, -1, 0, 1}) {
        const std::size_t bytes = limit + off;
        const auto to_self_and_next = [&](int sender) {
          return std::vector<message>{{sender, bytes}, {(sender + 1) % n.size(), bytes}};
        };
        CAPTURE(bytes);
        CHECK(delivers(n, to_self_and_next));
      }
    }
  });
}

TEST_CASE("one rank sends 100,000 messages") {
  const int ranks = test::ranks();
  const auto from_last = [&](int sender) {
    std::vector<message> messages(sender == ranks - 1 ? 100'000 : 0);
    for (std::size_t i = 0; i < messages.size(); ++i) messages[i] = {static_cast<int>(i * 5 % ranks), i % 13};
    return messages;
  };
  under_every_algorithm([&](herald::notifier& n) { CHECK(delivers(n, from_last)); });
}

TEST_CASE("all ranks send to one") {
  under_every_algorithm([](herald::notifier& n) {
    for (const std::size_t bytes : {0, 8, 3000, 100'000}) {
      for (const int target : {0, n.size() - 1}) {
        CAPTURE(bytes);
        CHECK(delivers(n, [&](int) { return std::vector<message>{{target, bytes}}; }));
      }
    }
  });
}

TEST_CASE("a message above 4 GiB arrives, and is never held twice" * doctest::test_suite("slow")) {
  constexpr std::size_t bytes = (std::size_t{4} << 30) + 12'345;
  // The small message behind it has an offset above 4 GiB on both sides.
  const auto huge = [](int sender) {
    return sender == 0 ? std::vector<message>{{1, bytes}, {1, 5}} : std::vector<message>{};
  };
  // Every algorithm moves a long message the same way: by MPI, or through shared memory.
  for (const char* name : {"nbx", "node"}) {
    CAPTURE(name);
    herald::notifier n{MPI_COMM_WORLD, herald::parse_algorithm(name)};
    CHECK(delivers(n, huge));
    CHECK(memory_bytes("VmHWM") < bytes + bytes / 4);
  }
}

TEST_CASE("2^24 + 1,000 calls on one communicator keep memory flat" * doctest::test_suite("slow")) {
  constexpr int calls = (1 << 24) + 1000;
  for (const char* name : {"auto", "nbx", "pex:mpi"}) {  // The last renews its communicator 16 times.
    const test::fresh_comm comm;
    herald::notifier n{comm, herald::parse_algorithm(name)};
    herald::inbox<int> arrived;
    std::size_t settled = 0;
    int wrong = 0;
    for (int call = 0; call < calls; ++call) {
      if (call == 100'000) settled = memory_bytes("VmRSS");
      const int step = call % n.size();
      const int receiver = (n.rank() + step) % n.size();
      n.notify_payload({&receiver, 1}, std::span{&call, 1}, arrived);
      wrong += arrived.size() != 1 || (arrived.senders()[0] + step) % n.size() != n.rank() ||
               arrived[0][0] != call;
    }
    CAPTURE(name);
    CHECK(wrong == 0);
    CHECK(memory_bytes("VmRSS") <= settled + (1 << 20));
  }
}

}  // namespace
}  // namespace stress
