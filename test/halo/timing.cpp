// Ranks that are late, run ahead, give up or leave.

#include "halo/oracle.hpp"

#include <chrono>
#include <optional>
#include <stdexcept>
#include <thread>

namespace {

using test::pattern;
using test::values;

void be_late() { std::this_thread::sleep_for(std::chrono::milliseconds{3}); }

/// Enough exchanges for all rings to be attached.
herald::halo warm_halo(const pattern& p, const herald::notifier& n) {
  const herald::halo h = p.make(n);
  for (int step = 0; step < 2; ++step) p.check(h, step);
  return h;
}

TEST_CASE("an exchange waits for no rank but its neighbours") {
  SKIP_UNLESS(test::ranks() > 1);
  test::under_every_algorithm([](herald::notifier& n) {
    // The last rank has no neighbours, and joins in only when all others are through.
    const int others = n.size() - 1;
    const pattern p{
        4, [&](int r, test::ghost_list& list) { list.add((r + 1) % others, 0, r < others ? 4 : 0); }};
    const herald::halo h = p.make(n);
    if (test::is_last_rank()) MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; step < 3; ++step) p.check(h, step);
    if (!test::is_last_rank()) MPI_Barrier(MPI_COMM_WORLD);
  });
}

TEST_CASE("a rank that only sends may run ahead, and overwrites nothing") {
  test::on_both_paths([](herald::notifier& n) {
    for (const auto& [count, steps] : {std::pair{3, 300}, std::pair{3'000, 10}}) {
      const pattern p = pattern::chain(count);
      const herald::halo h = p.make(n);
      for (const bool blocking : {true, false}) {
        for (int step = 0; step < steps; ++step) {
          if (n.rank() == 0 && step % 150 == 3) be_late();
          values ghosts = p.ghosts(step);
          blocking ? h.update(p.owned(step), ghosts) : h.start_update(p.owned(step), ghosts).wait();
          CHECK((ghosts == p.updated(step)));
        }
      }
    }
  });
}

TEST_CASE("a different rank may be late in each step") {
  test::on_both_paths([](herald::notifier& n) {
    const pattern p = pattern::random(500);
    const herald::halo h = p.make(n);
    for (int step = 0; step < 8; ++step) {
      if (step % n.size() == n.rank()) be_late();
      p.check(h, step, 1 + step / 3);
    }
  });
}

TEST_CASE("an exchange in flight advances while its rank waits in another call") {
  test::on_both_paths([](herald::notifier& n) {
    const pattern p = pattern::ring(9'000);  // The receiver must ask for a message this long.
    const herald::halo h = p.make(n);
    const herald::halo other = p.make(n);
    const auto around = [&](int step, const std::function<void()>& call) {
      values ghosts = p.ghosts(step);
      herald::pending_exchange exchange = h.start_update(p.owned(step), ghosts);
      if (n.rank() % 2 == 0) exchange.wait();
      call();
      exchange.wait();
      CHECK((ghosts == p.updated(step)));
    };
    around(0, [&] { CHECK(n.notify(std::vector{n.rank()}).size() == 1); });
    around(1, [&] { p.check(other, 1); });

    herald::pending<void> call = n.start_notify(std::vector{n.rank()});
    if (n.rank() % 2 == 0) CHECK(call.wait().size() == 1);
    p.check(h, 2);
  });
}

TEST_CASE("a rank that waits for a neighbour keeps the user's messages moving") {
  SKIP_UNLESS(test::ranks() > 1);
  test::on_both_paths([](herald::notifier& n) {
    const pattern p = pattern::ring(3);
    const herald::halo h = warm_halo(p, n);
    std::vector<char> message(1 << 20);
    MPI_Request request = MPI_REQUEST_NULL;
    if (n.rank() == 0) MPI_Irecv(message.data(), 1 << 20, MPI_CHAR, 1, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    MPI_Barrier(MPI_COMM_WORLD);
    if (n.rank() == 1) be_late();
    if (n.rank() == 1) MPI_Ssend(message.data(), 1 << 20, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    p.check(h, 5);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  });
}

TEST_CASE("dropping a handle finishes its exchange, also after the halo is gone") {
  test::on_both_paths([](herald::notifier& n) {
    const pattern p = pattern::ring(3);
    values first = p.ghosts(0);
    values second = p.ghosts(1);
    {
      herald::pending_exchange exchange = p.make(n).start_update(p.owned(0), first);
      exchange = p.make(n).start_update(p.owned(1), second);
      CHECK((first == p.updated(0)));
    }
    CHECK((second == p.updated(1)));
  });
}

TEST_CASE("unwinding waits for nobody, and writes nothing") {
  test::on_both_paths([](herald::notifier& n) {
    for (const pattern& p : {pattern::ring(3), pattern::ring(9'000)}) {
      for (const bool keeps_halo : {true, false}) {
        std::optional<herald::halo> h = warm_halo(p, n);
        values ghosts = p.ghosts(0);
        if (n.rank() == 0) {
          const auto give_up = [&] {
            const herald::pending_exchange exchange = h->start_update(p.owned(0), ghosts);
            throw std::domain_error{"no"};
          };
          CHECK_THROWS_AS(give_up(), std::domain_error);
          if (!keeps_halo) h.reset();
        }
        MPI_Barrier(MPI_COMM_WORLD);
        if (n.rank() != 0) p.check_update(*h, 0);
        p.check(keeps_halo ? *h : p.make(n), 1);
        CHECK((ghosts == p.ghosts(0)));
      }
    }
  });
}

TEST_CASE("a sender may destroy its halo before the receiver reads") {
  test::on_both_paths([](herald::notifier& n) {
    const pattern p = pattern::chain(3);
    for (const bool warm : {false, true}) {
      const herald::halo h = warm ? warm_halo(p, n) : p.make(n);
      if (n.rank() == 0) be_late();
      p.check_update(h, 9);
    }
  });
}

TEST_CASE("exchanges in flight outlive their communicator, and new ones throw") {
  test::for_each_algorithm(
      [](const herald::algorithm& choice) {
        for (const pattern& p : {pattern::ring(3), pattern::ring(9'000)}) {
          std::optional<test::fresh_comm> comm{std::in_place};
          const herald::halo h = p.make(herald::notifier{*comm, choice});
          values ghosts = p.ghosts(0);
          values totals = p.owned(1);
          herald::pending_exchange update = h.start_update(p.owned(0), ghosts);
          h.start_update(p.owned(2), ghosts).abandon();
          herald::pending_exchange sum = h.start_accumulate(p.ghosts(1), totals, test::in_order);
          comm.reset();
          sum.wait();
          update.wait();
          CHECK((ghosts == p.updated(0)));
          CHECK((totals == p.accumulated(1)));
          CHECK_THROWS_WITH_AS(h.update(totals, ghosts), doctest::Contains("freed"), herald::error);
        }
      },
      {"auto", "nbx"});
}

}  // namespace
