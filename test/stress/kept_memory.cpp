// However large the calls were, the process keeps no more than its budget afterwards.

#include "support/algorithms.hpp"
#include "support/world.hpp"
#include "system_probe.hpp"

#include <herald/herald.hpp>

#include <malloc.h>

#include <array>
#include <numeric>

namespace stress {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

// What is in use, whatever malloc keeps for itself.
std::size_t private_bytes() {
  malloc_trim(0);
  return memory_bytes("RssAnon");
}

TEST_CASE("large calls of every kind leave at most 64 MiB behind" * doctest::test_suite("one node")) {
#ifdef __SANITIZE_ADDRESS__
  constexpr bool freed_memory_goes_back = false;
#else
  constexpr bool freed_memory_goes_back = true;
#endif
  SKIP_UNLESS(freed_memory_goes_back);
  const std::size_t before = private_bytes();
  const std::array<test::fresh_comm, 2> comms;
  for (const MPI_Comm comm : comms) {
    herald::notifier n{comm};
    herald::directory<double> emptied{n};
    {
      const std::array next{(n.rank() + 1) % n.size()};
      const std::vector<char> values(20 * mebibyte, 1);
      std::array<herald::inbox<char>, 5> results;
      for (int round = 0; round < 2; ++round) {
        std::array<herald::pending<char>, 5> calls;
        for (auto& call : calls) call = n.start_payload(std::array{next}, values, values.size());
        for (std::size_t i = 0; i < calls.size(); ++i) calls[i].wait(results[i]);
      }
      for (auto& in : results) n.notify_payloadv(in.senders(), in.values(), in.offsets(), in);
      herald::request_reply<char>(
          n, next, values, std::array{std::size_t{0}, values.size()},
          [](int, auto request, auto& reply) { reply.assign(request.begin(), request.end()); });

      std::vector<std::uint64_t> ids(1'000'000);
      std::iota(ids.begin(), ids.end(), n.rank() * ids.size());
      emptied.insert(ids, std::vector<double>(ids.size()));
      emptied.erase(ids);
    }
    CHECK(private_bytes() <= before + (64 + 8) * mebibyte);
  }
}

}  // namespace
}  // namespace stress
