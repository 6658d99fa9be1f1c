#include <algorithm>
#include <array>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "core/traffic.hpp"

using namespace test;

namespace {

int step(int distance) { return (rank() + distance + ranks()) % ranks(); }

void ring_neighbours(std::span<const int> /*receivers*/, std::vector<int>& extra, std::vector<int>& senders) {
  extra = senders = {step(-1), step(1)};
}

// Even ranks send forwards; the rest send nothing.
void check_ring(herald::notifier& n) {
  const std::vector<int> receivers(rank() % 2 == 0 ? 1 : 0, step(1));
  const auto in = n.notify_payload(receivers, std::vector<int>(receivers.size() * 5000, rank()), 5000);
  REQUIRE(in.size() == (step(-1) % 2 == 0 ? 1 : 0));
  CHECK(std::ranges::count(in.values(), step(-1)) == 5000 * in.size());
}

}  // namespace

TEST_CASE("a callback's extra receivers get nothing") {
  for (const bool trusted : {false, true}) {
    herald::notifier n{MPI_COMM_WORLD, herald::algo::superset{ring_neighbours, trusted}};
    for (int round = 0; round < 5; ++round) check_ring(n);
    CHECK(n.counters().calls == 5);
  }
}

TEST_CASE("the callback sees each receiver once, in order") {
  std::vector<int> seen;
  const auto remember = [&](std::span<const int> receivers, std::vector<int>& extra,
                            std::vector<int>& senders) {
    seen.assign(receivers.begin(), receivers.end());
    ring_neighbours(receivers, extra, senders);
  };
  herald::notifier{MPI_COMM_WORLD, herald::algo::superset{remember}}.notify(
      std::array{step(1), rank(), step(1)});
  std::vector wanted{std::min(rank(), step(1)), std::max(rank(), step(1))};
  wanted.resize(std::min(ranks(), 2));
  CHECK(seen == wanted);
}

TEST_CASE("a callback's false claims are bad input") {
  SKIP_UNLESS(ranks() > 1);
  std::function<void(std::vector<int>&)> spoil;
  const auto callback = [&](std::span<const int>, std::vector<int>& extra, std::vector<int>& senders) {
    extra = {step(1)};
    senders = {step(-1)};
    if (spoil && rank() == 1) spoil(senders);
  };
  herald::notifier n{MPI_COMM_WORLD, herald::algo::superset{callback}};
  const auto check_refused = [&](const std::string& cause, const decltype(spoil)& how) {
    spoil = how;
    const std::string text = error_of([&] { check_ring(n); });
    CHECK_MESSAGE(mentions(text, "rank 1: the superset callback " + cause), text);
    spoil = nullptr;
    check_ring(n);
  };
  check_refused("omits rank 0", [](auto& senders) { senders.clear(); });
  check_refused("names rank -5", [](auto& senders) { senders.push_back(-5); });
  check_refused("threw: no map", [](auto&) { throw std::runtime_error{"no map"}; });
  if (ranks() > 2) check_refused("expects rank 2", [](auto& senders) { senders.push_back(2); });
}

TEST_CASE("with a trusted callback, bad input reaches the neighbours only") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::superset{ring_neighbours, true}};
  const std::array receivers{step(-1), rank() == 0 ? -1 : step(1)};
  const std::string text = error_of([&] { n.notify_payload(receivers, std::vector<int>(2 * 9000), 9000); });
  if (rank() == 0) {
    CHECK(mentions(text, "rank 0: receiver -1"));
  } else if (step(1) == 0 || step(-1) == 0) {
    CHECK(mentions(text, "neighbouring rank 0"));
  } else {
    CHECK(text == "no error");
  }
  check_ring(n);
}

TEST_CASE("under a trusted callback, collectives and helpers still take a global step") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::superset{ring_neighbours, true}};
  check_ring(n);
  if (rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds{50});
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
  std::int64_t last_entry = now();
  herald::barrier(n);
  const std::int64_t left = now();
  MPI_Allreduce(MPI_IN_PLACE, &last_entry, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  CHECK(left >= last_entry);

  const herald::route to_next{n, std::array{step(1)}};
  const std::array<std::size_t, 2> offsets{0, rank() == 0 ? 2U : 1U};
  CHECK(mentions(error_of([&] { to_next.forwardv(std::array{1}, offsets); }), "rank 0: offsets end at 2"));
  check_ring(n);
}
