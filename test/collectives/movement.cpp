#include "collectives/support.hpp"

#include <chrono>
#include <span>
#include <thread>

namespace {

using namespace test;

void check_rooted(herald::notifier& n, std::size_t length, int root) {
  INFO("length ", length, ", root ", root);
  const bool is_root = rank() == root;
  const words mine = input_of(rank(), length);

  words data = mine;
  herald::broadcast(n, data, root);
  CHECK(data == input_of(root, length));

  const words dealt = input_of(root, is_root ? length * ranks() : 0);
  herald::scatter(n, dealt, data, root);
  CHECK(data == input_of(root, length, rank() * length));

  words gathered(is_root ? length * ranks() : 0);
  herald::gather(n, mine, gathered, root);
  if (is_root) CHECK(gathered == joined([&](int from) { return input_of(from, length); }));
}

void check_unrooted(herald::notifier& n, std::size_t length) {
  INFO("length ", length);
  const words mine = input_of(rank(), length);
  words all(length * ranks());
  herald::allgather(n, mine, all);
  CHECK(all == joined([&](int from) { return input_of(from, length); }));

  words blocks = input_of(rank(), length * ranks());
  herald::alltoall(n, blocks, all);
  CHECK(all == joined([&](int from) { return input_of(from, length, rank() * length); }));
  herald::alltoall(n, blocks, blocks);
  CHECK(blocks == all);

  words moved(length);
  herald::permute(n, mine, moved, (rank() + 1) % ranks());
  CHECK(moved == input_of((rank() + ranks() - 1) % ranks(), length));
  herald::permute(n, moved, moved, ranks() - 1 - rank());
  CHECK(moved == input_of((2 * ranks() - 2 - rank()) % ranks(), length));
}

TEST_CASE("blocks arrive in their places under every algorithm") {
  under_every_algorithm([](herald::notifier& n) {
    for (const std::size_t length : {0, 1, 301}) {
      for (const int root : some_roots()) check_rooted(n, length, root);
      check_unrooted(n, length);
    }
  });
}

TEST_CASE("long blocks arrive in their places") {
  under_both_kinds([](herald::notifier& n) {
    // On few ranks, this passes the length at which an alltoall takes rounds.
    const std::size_t length = ranks() <= 3 ? 1'100'003 / ranks() : 9'001;
    check_rooted(n, length, ranks() / 2);
    check_unrooted(n, length);

    words data = input_of(rank(), 300'007);
    herald::broadcast(n, data, ranks() - 1);
    CHECK(data == input_of(ranks() - 1, data.size()));
  });
}

TEST_CASE("the short buffer may lie anywhere in the long one") {
  constexpr std::size_t length = 700;
  const words everything = joined([](int from) { return input_of(from, length); });
  const words mine = input_of(rank(), length);
  const int root = ranks() / 2;
  under_both_kinds([&](herald::notifier& n) {
    for (const std::size_t at : {rank() * length, std::size_t{0}, (everything.size() - length) / 3}) {
      words all(everything.size());
      const std::span inside = std::span{all}.subspan(at, length);
      std::ranges::copy(mine, inside.begin());
      herald::gather(n, inside, all, root);
      CHECK((rank() == root ? all == everything : same_bits(inside, mine)));

      std::ranges::copy(mine, inside.begin());
      herald::allgather(n, inside, all);
      CHECK(all == everything);

      herald::scatter(n, all, std::span{all}.subspan(at, length), root);
      CHECK(same_bits(inside, mine));
    }
  });
}

TEST_CASE("an alltoall's buffers may overlap in part") {
  const std::size_t total = 5 * ranks();
  under_both_kinds([&](herald::notifier& n) {
    words data = input_of(rank(), total + 3);
    herald::alltoall(n, std::span{data}.first(total), std::span{data}.last(total));
    CHECK(same_bits(std::span{data}.last(total),
                    joined([](int from) { return input_of(from, 5, 5 * rank()); })));
  });
}

TEST_CASE("nobody leaves a barrier before the last rank has entered") {
  using clock = std::chrono::steady_clock;  // The tests' ranks share one machine, and so this clock.
  under_every_algorithm([](herald::notifier& n) {
    if (rank() == ranks() - 1) std::this_thread::sleep_for(std::chrono::milliseconds{3});
    std::int64_t entered = clock::now().time_since_epoch().count();
    herald::barrier(n);
    const std::int64_t left = clock::now().time_since_epoch().count();
    MPI_Bcast(&entered, 1, MPI_INT64_T, ranks() - 1, MPI_COMM_WORLD);
    CHECK(left >= entered);
  });
}

}  // namespace
