// A program of its own, because it replaces operator new. MPI allocates with malloc, which is not counted.

#include <doctest/doctest.h>
#include <herald/herald.hpp>

#include <array>
#include <cstdlib>
#include <new>

#include "support/world.hpp"

namespace {

std::size_t allocations = 0;
std::size_t allocated_bytes = 0;

int step(int distance) { return (test::rank() + distance) % test::ranks(); }

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  allocated_bytes += size;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc{};
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  allocated_bytes += size;
  void* memory = nullptr;
  if (posix_memalign(&memory, static_cast<std::size_t>(alignment), size) != 0) throw std::bad_alloc{};
  return memory;
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

TEST_CASE("with a reused result, a call in steady state allocates nothing") {
  const std::vector<std::vector<int>> lists{{step(1), step(3), step(1), step(0)}, {0, step(2), 0, step(5)}};
  const std::vector<std::size_t> offsets{0, 3, 2000, 2000, 40000};
  const std::vector<int> values(offsets.back());
  for (const std::string& name : herald::algorithm_names()) {
    CAPTURE(name);
    const test::fresh_comm comm;
    const std::size_t at_start = allocations;
    herald::notifier n{comm, herald::parse_algorithm(name)};
    std::vector<int> senders;
    herald::inbox<int> in;
    const auto calls = [&](int rounds) {
      for (int round = 0; round < rounds; ++round) {
        const std::vector<int>& receivers = lists[round % 2];
        n.notify(receivers, senders);
        n.notify_payload(receivers, std::span{values}.first(8), 2, in);
        n.notify_payloadv(receivers, values, offsets, in);
        n.notify_payloadv(in.senders(), in.values(), in.offsets(), in);
        n.start_payloadv(receivers, values, offsets).wait(in);
      }
    };
    calls(8);
    const std::size_t warm = allocations;
    calls(8);
    const std::size_t steady = allocations - warm;
    CHECK(warm > at_start);
    CHECK(steady == 0);
  }
}

TEST_CASE("a large result that is returned takes the memory of one that was dropped") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::binary{}};
  const std::vector<char> values(std::size_t{1} << 20);
  const std::array receivers{step(1)};
  const auto bytes_for_a_call = [&] {
    const std::size_t before = allocated_bytes;
    n.notify_payload(receivers, values, values.size());
    return allocated_bytes - before;
  };
  bytes_for_a_call();
  CHECK(bytes_for_a_call() < values.size());
}

TEST_CASE("an outbox whose long message moves from receiver to receiver keeps little memory") {
  constexpr int receivers = 100;
  const std::vector<char> values(10'000);
  herald::outbox<char> box;
  const auto bytes_for_a_sweep = [&] {
    const std::size_t before = allocated_bytes;
    for (int favoured = 0; favoured < receivers; ++favoured) {
      for (int to = 0; to < receivers; ++to)
        box.append(to, std::span{values}.first(to == favoured ? values.size() : 1));
      box.clear();
    }
    return allocated_bytes - before;
  };
  bytes_for_a_sweep();
  CHECK(bytes_for_a_sweep() > receivers / 2 * values.size());  // So it did not keep them all.
}

TEST_CASE("an outbox takes memory for its receivers, and none for the ranks between them") {
  herald::outbox<int> box;
  const std::size_t before = allocated_bytes;
  for (int i = 0; i < 100; ++i) box.push(i << 24, i);
  CHECK(allocated_bytes - before < 200'000);
}

TEST_CASE("a queue and an outbox in steady state allocate nothing") {
  for (const std::string& name : herald::algorithm_names()) {
    CAPTURE(name);
    herald::notifier n{MPI_COMM_WORLD, herald::parse_algorithm(name)};
    herald::message_queue<int> q{n};
    herald::outbox<int> box;
    herald::inbox<int> in;
    const std::vector<int> values(50'000);
    const auto calls = [&](int rounds) {
      const std::size_t before = allocations;
      for (int round = 0; round < rounds; ++round) {
        const std::array next{step(1), step(2 + round % 2)};
        q.run(
            [&] {
              for (int i = 0; i < 18'000; ++i) q.send(next[0], i % 1000);
            },
            [&](int, int item) {
              if (item < 3) q.send(next[1], item + 1);
            });
        box.append(next[1], values);
        box.push(next[0], 1);
        box.send(n, in);
      }
      return allocations - before;
    };
    CHECK(calls(4) > 0);
    CHECK(calls(2) == 0);
  }
}

TEST_CASE("a large message is never held twice") {
  constexpr std::size_t large = std::size_t{2} << 20;
  const std::vector<char> values(2 * large + 1);
  const std::vector<int> receivers{step(1), step(0), step(1)};
  const std::vector<std::size_t> offsets{0, large, large + 1, values.size()};
  for (const std::string& name : herald::algorithm_names()) {
    CAPTURE(name);
    const test::fresh_comm comm;
    herald::notifier n{comm, herald::parse_algorithm(name)};
    const std::size_t before = allocated_bytes;
    const auto in = n.start_payloadv(receivers, values, offsets).wait();
    const std::size_t allocated = allocated_bytes - before;
    CHECK(allocated < in.values().size() + large / 2);
  }
}
