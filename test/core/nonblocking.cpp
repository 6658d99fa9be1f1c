#include <array>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "core/traffic.hpp"

using namespace test;

namespace {

herald::pending<std::uint32_t> start(herald::notifier& n, const mail& sent) {
  return n.start_payloadv(sent.receivers, sent.values, sent.offsets);
}

}  // namespace

TEST_CASE("several calls in flight are waited for in any order, with blocking calls between") {
  for_each_algorithm([](const herald::algorithm& choice) {
    const fresh_comm comm;
    herald::notifier n{comm, choice};
    const std::array calls{traffic{1}, traffic{.seed = 2, .lengths = {2}}, traffic{3}, traffic{4}};
    const std::array sent{calls[0].own(), calls[1].own(), calls[2].own(), calls[3].own()};
    auto first = start(n, sent[0]);
    auto second = n.start_payload(sent[1].receivers, sent[1].values, 2);
    auto third = n.start_notify(sent[2].receivers);
    if (rank() % 2 == 0) CHECK(calls[2].discovered(third.wait()));
    while (!second.test()) {
    }
    // Some ranks make this call in one form, and some in the other.
    CHECK(calls[3].delivered(rank() % 2 == 0
                                 ? n.notify_payloadv(sent[3].receivers, sent[3].values, sent[3].offsets)
                                 : start(n, sent[3]).wait()));
    CHECK(calls[1].delivered(second.wait()));
    CHECK(calls[0].delivered(first.wait()));
    if (third.valid()) CHECK(calls[2].discovered(third.wait()));
    CHECK(mentions(error_of([&] { first.wait(); }), "already been waited for"));
  });
}

TEST_CASE("starting a call, even the first, waits for nobody") {
  for_each_algorithm([](const herald::algorithm& choice) {
    const fresh_comm comm;
    herald::notifier n{comm, choice};
    const traffic calls{1};
    const mail sent = calls.own();
    for (int round = 0; round < 2; ++round) {
      if (rank() > 0) MPI_Recv(nullptr, 0, MPI_BYTE, rank() - 1, 0, comm, MPI_STATUS_IGNORE);
      auto call = start(n, sent);
      call.test();
      if (rank() + 1 < ranks()) MPI_Send(nullptr, 0, MPI_BYTE, rank() + 1, 0, comm);
      CHECK(calls.delivered(call.wait()));
    }
  });
}

TEST_CASE("ranks may wait for calls on two communicators in opposite orders") {
  const fresh_comm left;
  const fresh_comm right;
  herald::notifier a{left, herald::algo::binary{}};
  herald::notifier b{right};
  const traffic calls{1};
  const mail sent = calls.own();
  for (int round = 0; round < 3; ++round) {
    std::array both{start(a, sent), start(b, sent)};
    CHECK(calls.delivered(both[rank() % 2].wait()));
    CHECK(calls.delivered(both[1 - rank() % 2].wait()));
  }
}

TEST_CASE("a call in flight advances while its rank first uses another communicator") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::hub{}};
  const fresh_comm other;
  const traffic calls{1};
  const mail sent = calls.own();
  if (rank() == ranks() - 1 && rank() > 0) MPI_Recv(nullptr, 0, MPI_BYTE, 0, 0, other, MPI_STATUS_IGNORE);
  auto call = start(n, sent);
  if (rank() == 0 && ranks() > 1) MPI_Send(nullptr, 0, MPI_BYTE, ranks() - 1, 0, other);
  while (rank() != 0 && !call.test()) {
  }
  CHECK(calls.discovered(herald::notify(other, sent.receivers)));
  CHECK(calls.delivered(call.wait()));
}

TEST_CASE("the last rank to start a long message can still unwind without the others") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::node{}};
  check_round(n, {1});
  const std::array to{(rank() + 1) % ranks()};
  const auto start_long = [&](const std::vector<int>& values) {
    return n.start_payload(to, values, values.size());
  };
  const std::vector<int> values(300000, rank());
  herald::pending<int> call;
  if (rank() != 0) call = start_long(values);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank() == 0) {
    const auto start_and_throw = [&] {
      const std::vector<int> short_lived(values.size(), 0);
      const auto dropped = start_long(short_lived);
      throw std::logic_error{"unwinding"};
    };
    CHECK_THROWS_AS(start_and_throw(), std::logic_error);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank() != 0) CHECK(call.wait().values().back() == rank() - 1);
  check_round(n, {2});
}

TEST_CASE("temporaries are copied") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::pex{}};
  const traffic calls{.seed = 2, .lengths = {9000}};
  auto first = n.start_payloadv(calls.own().receivers, calls.own().values, calls.own().offsets);
  auto queued = n.start_payload(calls.own().receivers, calls.own().values, 9000);
  CHECK(calls.delivered(queued.wait()));
  CHECK(calls.delivered(first.wait()));
}

TEST_CASE("a dropped handle still serves the other ranks, and then lets go of its input") {
  for_each_algorithm([](const herald::algorithm& choice) {
    herald::notifier n{MPI_COMM_WORLD, choice};
    const traffic calls{.seed = 4, .lengths = {9000}};
    mail sent = calls.own();
    {
      auto call = start(n, sent);
      if (rank() != 0) CHECK(calls.delivered(call.wait()));
    }
    sent = {};
    MPI_Barrier(MPI_COMM_WORLD);
    check_round(n, {1});
  });
}

TEST_CASE("a handle dropped by an exception waits for nobody, and lets go of its input") {
  const auto unwind = [](herald::notifier& n, int thrower, const pattern& calls) {
    mail sent = compose<std::uint32_t>(calls, rank(), 0);
    if (rank() == thrower) {
      const auto throw_with_two_in_flight = [&] {
        const auto running = start(n, sent);
        const auto queued = start(n, sent);
        throw std::logic_error{"unwinding"};
      };
      CHECK_THROWS_AS(throw_with_two_in_flight(), std::logic_error);
      std::ranges::fill(sent.values, 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int call = 0; call < 2 && rank() != thrower; ++call)
      CHECK(is_right(start(n, sent).wait(), n.comm(), calls, 0));
    check_round(n, {1});
  };
  under_every_algorithm([&](herald::notifier& n) {
    unwind(n, 0, traffic{.seed = 4, .most_messages = 9, .lengths = {1, 9000}});
    unwind(n, 0, ring(ranks(), 100));
  });

  // Across nodes a call waits in several stages, and leaders in other ones than the rest.
  const variable nodes{"HERALD_PRETEND_NODES", "a,a,b"};
  for (const char* shared : {"1", "0"}) {
    const variable memory{"HERALD_SHARED_MEMORY", shared};
    const fresh_comm comm;
    herald::notifier n{comm, herald::algo::node{}};
    check_round(n, {1});
    for (int thrower = 0; thrower < ranks(); ++thrower) unwind(n, thrower, ring(ranks(), 100));
  }
}

TEST_CASE("bad input throws from wait, and spares the calls around it") {
  for_each_algorithm([](const herald::algorithm& choice) {
    herald::notifier n{MPI_COMM_WORLD, choice};
    const traffic calls{1};
    const mail sent = calls.own();
    auto bad = n.start_notify(std::array{rank() == 0 ? -1 : 0});
    auto good = start(n, sent);
    CHECK(calls.delivered(good.wait()));
    CHECK(mentions(error_of([&] { bad.wait(); }), "rank 0: receiver -1"));
  });
}

TEST_CASE("progress that its owner did not ask for leaves a handle free to be dropped") {
  const fresh_comm comm;
  const fresh_comm elsewhere;
  herald::notifier other{elsewhere};
  const pattern calls = ring(ranks(), 400'000);
  const std::vector<std::function<void(herald::notifier&)>> progress{
      [](herald::notifier& n) {
        auto later = n.start_notify(std::array{0});
        for (int poll = 0; poll < 100; ++poll) later.test();
        throw std::logic_error{"unwinding"};
      },
      [&](herald::notifier&) {
        if (rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds{20});
        other.notify({});
        throw std::logic_error{"unwinding"};
      }};
  const auto body = [&](herald::notifier& n) {
    check_round(n, {1});
    for (const auto& make_progress : progress) {
      mail sent = compose<std::uint32_t>(calls, rank(), 0);
      herald::pending<std::uint32_t> kept;
      const auto start_and_throw = [&] {
        auto dropped = start(n, sent);
        if (rank() == 0) std::swap(kept, dropped);
        make_progress(n);
      };
      CHECK_THROWS_AS(start_and_throw(), std::logic_error);
      if (rank() != 0) std::ranges::fill(sent.values, 0);
      MPI_Barrier(MPI_COMM_WORLD);  // A drop that waited for rank 0 would never get here.
      if (rank() == 0) CHECK(is_right(kept.wait(), comm, calls, 0));
      check_round(n, {2});
    }
  };
  under_every_algorithm(body, comm, {}, {"auto", "nbx", "binary"});
}
