// What a halo delivers, against the serial oracle.

#include "halo/oracle.hpp"

#include <sys/mman.h>

#include <array>
#include <memory>
#include <numeric>

namespace {

using test::pattern;
using test::values;

TEST_CASE("random patterns give the serial result under every algorithm") {
  int seed = 0;
  test::under_every_algorithm([&](herald::notifier& n) {
    const pattern p = pattern::random(++seed);
    const herald::halo h = p.make(n);
    CHECK(h.owned_count() == p.owned_by(n.rank()));
    CHECK(h.ghost_count() == p.ghosts_of(n.rank()).owners.size());
    std::vector<int> senders;
    std::vector<int> receivers;
    for (int other = 0; other < n.size(); ++other) {
      if (p.has_ghost(n.rank(), other)) senders.push_back(other);
      if (p.has_ghost(other, n.rank())) receivers.push_back(other);
    }
    CHECK(std::ranges::equal(h.senders(), senders));
    CHECK(std::ranges::equal(h.receivers(), receivers));
    for (int step = 0; step < 3; ++step) p.check(h, step);
  });
}

TEST_CASE("widths may grow, shrink and be zero") {
  test::on_both_paths([](herald::notifier& n) {
    for (int seed = 100; seed < 103; ++seed) {
      const pattern p = pattern::random(seed);
      const herald::halo h = p.make(n);
      int step = 0;
      for (const std::size_t width : {0, 1, 1, 1, 3, 2, 3, 0, 5, 70, 70, 70, 1}) p.check(h, ++step, width);
    }
  });
}

TEST_CASE("long messages arrive whole, in chunks too") {
  const auto body = [](herald::notifier& n) {
    for (const pattern& p : {pattern::ring(9'000), pattern::chain(20'000), pattern::chain(33'000)}) {
      const herald::halo h = p.make(n);
      for (int step = 0; step < 3; ++step) p.check(h, step);
    }
  };
  test::on_both_paths(body);
  test::under_every_algorithm(body, MPI_COMM_WORLD, {.chunk_bytes = 9'001}, {"pex"});
}

// Long enough, and often enough, for a sender to try both kinds of store.
TEST_CASE("entries of any size arrive whole, at any alignment in the message") {
  const herald::notifier n{MPI_COMM_WORLD};
  const auto narrowed = [](const values& wide) {
    return std::vector<unsigned char>(wide.begin(), wide.end());
  };
  for (const pattern& p : {pattern::ring(201, 1), pattern::ring(201, 2)}) {
    for (const auto& [first, second] :
         {std::pair{1, 16}, std::pair{4, 12}, std::pair{2, 20}, std::pair{24, 3}}) {
      const herald::halo h = p.make(n);
      for (int step = 0; step < 10; ++step) {
        std::array ghosts{narrowed(p.ghosts(step, first)), narrowed(p.ghosts(step, second))};
        h.update(herald::halo_field(narrowed(p.owned(step, first)), ghosts[0], first),
                 herald::halo_field(narrowed(p.owned(step, second)), ghosts[1], second));
        CHECK((ghosts == std::array{narrowed(p.updated(step, first)), narrowed(p.updated(step, second))}));
      }
    }
  }
}

TEST_CASE("an index may pass 32 bits") {
  constexpr std::size_t count = (std::size_t{1} << 32) + 100;
  void* memory =
      mmap(nullptr, count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  const std::span owned{static_cast<char*>(memory), count};
  const std::array<std::size_t, 4> indices{count - 1, 99, count - 50, 50};
  for (int i = 0; i < 4; ++i) owned[indices[i]] = static_cast<char>(i + 1);

  const herald::notifier n{MPI_COMM_WORLD};
  const herald::halo h{n, count, std::vector(4, (n.rank() + 1) % n.size()), indices};
  std::array<char, 4> ghosts{};
  h.update(owned, ghosts);
  CHECK((ghosts == std::array<char, 4>{1, 2, 3, 4}));
  h.accumulate(ghosts, owned, std::plus{});
  for (int i = 0; i < 4; ++i) CHECK(owned[indices[i]] == 2 * (i + 1));
  munmap(memory, count);
}

TEST_CASE("from_ids finds the owners") {
  int seed = 200;
  test::under_every_algorithm([&](herald::notifier& n) {
    const pattern p = pattern::random(++seed);
    const auto id_of = [](long owner, long index) { return (index - 70) * 1'000'000'007 + owner; };
    std::vector<long> owned_ids(p.owned_by(n.rank()));
    for (long i = 0; i < std::ssize(owned_ids); ++i) owned_ids[i] = id_of(n.rank(), i);
    const auto& [owners, indices] = p.ghosts_of(n.rank());
    std::vector<std::uint64_t> ghost_ids(owners.size());
    std::ranges::transform(owners, indices, ghost_ids.begin(), id_of);
    p.check(herald::halo::from_ids(n, owned_ids, ghost_ids), 0);
  });
}

TEST_CASE("owned values and ghosts may be two parts of one array") {
  const herald::notifier n{MPI_COMM_WORLD};
  const int next = (n.rank() + 1) % n.size();
  const herald::halo h{n, 2, {next, next}, std::array<unsigned char, 2>{1, 0}};
  std::array x{n.rank() + 0.25, n.rank() + 0.5, 0.0, 0.0};
  h.update(std::span{x}.first(2), std::span{x}.last(2));
  CHECK((x == std::array{n.rank() + 0.25, n.rank() + 0.5, next + 0.5, next + 0.25}));
  h.accumulate(std::span{x}.last(2), std::span{x}.first(2), std::plus{});
  CHECK((x == std::array{2 * n.rank() + 0.5, 2 * n.rank() + 1.0, next + 0.5, next + 0.25}));
}

struct alignas(64) aligned {
  int value;
  aligned operator+(const aligned& other) const {
    CHECK(reinterpret_cast<std::uintptr_t>(&other) % 64 == 0);
    return {value + other.value};
  }
};

TEST_CASE("fields of different types go in one message") {
  test::on_both_paths([](herald::notifier& n) {
    const pattern p = pattern::ring(5, 1);
    const herald::halo h = p.make(n);
    for (int step = 1; step < 5; ++step) {
      std::vector<char> letters(5, static_cast<char>(step));
      std::vector<char> letter_ghosts(10);
      std::vector<aligned> wide(5, {step});
      std::vector<aligned> wide_ghosts(10);
      const values numbers = p.owned(step, 3);
      values number_ghosts = p.ghosts(step, 3);
      const herald::halo_field first{letters, letter_ghosts};
      const herald::halo_field second{numbers, number_ghosts, 3};
      const herald::halo_field third{wide, wide_ghosts};

      n.reset_counters();
      step % 2 == 0 ? h.update(first, second, third) : h.start_update(first, second, third).wait();
      CHECK(n.counters().messages == h.receivers().size());
      CHECK(n.counters().bytes_received == 10 * (1 + 24 + 64));
      CHECK((letter_ghosts == std::vector(10, static_cast<char>(step))));
      CHECK((number_ghosts == p.updated(step, 3)));

      step % 2 == 0 ? h.accumulate(std::plus{}, first, third)
                    : h.start_accumulate(std::plus{}, first, third).wait();
      CHECK((letters == std::vector(5, static_cast<char>(3 * step))));
      for (const aligned& one : wide) CHECK(one.value == 3 * step);
    }
  });
}

TEST_CASE("an exchange in flight has read its input, owns its operation, and writes when it is finished") {
  test::on_both_paths([](herald::notifier& n) {
    const pattern p = pattern::ring(20);
    const herald::halo h = p.make(n);
    for (int step = 0; step < 4; ++step) {
      values ghosts = p.ghosts(step);
      values totals(h.owned_count());
      auto fold = [kept = std::make_unique<decltype(&test::in_order)>(test::in_order)](auto a, auto b) {
        return (*kept)(a, b);
      };
      herald::pending_exchange exchange = h.start_accumulate(ghosts, totals, std::move(fold));
      std::ranges::fill(ghosts, 0);
      p.check(h, -step);
      CHECK((totals == values(totals.size())));
      std::ranges::copy(p.owned(step), totals.begin());
      while (step % 2 == 0 && !exchange.test()) continue;
      if (step % 2 == 0) CHECK((totals == p.accumulated(step)));
      exchange.wait();
      CHECK(!exchange.valid());
      CHECK((totals == p.accumulated(step)));
    }
  });
}

TEST_CASE("many exchanges of several halos may be in flight, and be finished in any order") {
  test::on_both_paths([](herald::notifier& n) {
    const std::array patterns{pattern::random(300), pattern::ring(900), pattern::chain(3)};
    const std::array halos{patterns[0].make(n), patterns[1].make(n), patterns[2].make(n)};
    constexpr int each = 24;  // More than a ring has slots.
    const auto width_of = [](int step) -> std::size_t { return step == 7 ? 9 : 1; };
    for (int round = 0; round < 2; ++round) {
      std::vector<values> results(3 * each);
      std::vector<herald::pending_exchange> exchanges(results.size());
      for (int i = 0; i < 3 * each; ++i) {
        const int which = (i / each + n.rank()) % 3;  // Ranks start different halos first.
        const pattern& p = patterns[which];
        const int step = i % each;
        const std::size_t width = width_of(step);
        values& result = results[which * each + step];
        result = step % 3 == 0 ? p.owned(step, width) : p.ghosts(step, width);
        exchanges[i] = step % 3 == 0 ? halos[which].start_accumulate(p.ghosts(step, width), result,
                                                                     test::in_order, width)
                                     : halos[which].start_update(p.owned(step, width), result, width);
      }
      std::ranges::shuffle(exchanges, test::random_of(n.rank(), round));
      for (herald::pending_exchange& exchange : exchanges) exchange.wait();
      for (int i = 0; i < 3 * each; ++i) {
        const pattern& p = patterns[i / each];
        const int step = i % each;
        CHECK((results[i] == (step % 3 == 0 ? p.accumulated(step) : p.updated(step, width_of(step)))));
      }
    }
  });
}

}  // namespace
