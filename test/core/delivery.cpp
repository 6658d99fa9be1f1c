#include <algorithm>
#include <array>

#include "core/traffic.hpp"

using namespace test;

TEST_CASE("every algorithm gives the one answer, back to back") {
  for_each_algorithm([](const herald::algorithm& choice) {
    herald::notifier n{MPI_COMM_WORLD, choice};
    for (int seed = 0; seed < 10; ++seed) check_round(n, {seed});
    check_round(n, {.seed = 11, .most_messages = 0});
    check_round(n, {.seed = 12, .most_messages = 200, .lengths = {0, 1, 3}});
  });
}

TEST_CASE("any tree widths and any number of ranges work") {
  for (const char* name : {"nary:2,3,4", "nary:5,2,3", "nary:2,2,100", "nary:100,2,2", "nary:3,2147483647,2",
                           "ranges:1", "ranges:2"}) {
    CAPTURE(name);
    herald::notifier n{MPI_COMM_WORLD, herald::parse_algorithm(name)};
    CHECK(n.description() == name);
    for (int seed = 0; seed < 3; ++seed) check_round(n, {seed});
  }
}

TEST_CASE("large and small messages mix, also to one receiver") {
  for_each_algorithm([](const herald::algorithm& choice) {
    herald::notifier n{MPI_COMM_WORLD, choice};
    for (const int seed : {1, 3})
      check_round(n, {.seed = seed, .most_messages = 8, .lengths = {0, 8191, 5, 8192}});
  });
}

TEST_CASE("messages larger than shared memory stream through it") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::node{}};
  for (int seed = 0; seed < 3; ++seed)
    check_round(n, {.seed = seed, .most_messages = 3, .lengths = {1, 100000, 300001}});
}

TEST_CASE("the inline threshold and the chunk size change no result") {
  for_each_algorithm([](const herald::algorithm& choice) {
    herald::notifier never{MPI_COMM_WORLD, choice, {.inline_bytes = 0, .chunk_bytes = 1000}};
    herald::notifier always{MPI_COMM_WORLD, choice, {.inline_bytes = SIZE_MAX, .chunk_bytes = 1024}};
    for (int seed = 0; seed < 2; ++seed) {
      check_round(never, {seed});
      check_round(always, {seed});
    }
  });
}

TEST_CASE("content above the inline threshold costs a message of its own") {
  SKIP_UNLESS(ranks() > 1);
  const auto messages = [](std::size_t threshold) {
    herald::notifier n{MPI_COMM_WORLD, herald::algo::binary{}, {.inline_bytes = threshold}};
    n.notify_payload(std::array{(rank() + 1) % ranks()}, std::array<char, 100>{}, 100);
    return n.counters().mpi_messages;
  };
  CHECK(messages(99) == messages(100) + 1);
}

TEST_CASE("input may alias output") {
  for_each_algorithm([](const herald::algorithm& choice) {
    herald::notifier n{MPI_COMM_WORLD, choice};
    const traffic calls{.seed = 5, .lengths = {0, 3, 9000}};
    const mail sent = calls.own();
    auto in = n.notify_payloadv(sent.receivers, sent.values, sent.offsets);
    for (int echo = 0; echo < 2; ++echo) n.notify_payloadv(in.senders(), in.values(), in.offsets(), in);
    CHECK(calls.delivered(in));

    std::vector<int> list = sent.receivers;
    n.notify(list, list);
    CHECK(calls.discovered(list));
  });
}

TEST_CASE("an inbox is a range of aligned messages, and can be copied and moved") {
  struct alignas(128) wide {
    int value;
  };
  herald::inbox<wide> in;
  CHECK(in.empty());
  CHECK(in.values().empty());
  CHECK(in.offsets().size() == 1);

  const int next = (rank() + 1) % ranks();
  herald::notify_payload(MPI_COMM_WORLD, std::array{next, next}, std::array{wide{rank()}, wide{-1}}, in);
  const herald::inbox<wide> copy = in;
  const herald::inbox<wide> moved = std::move(in);
  for (const auto* box : {&copy, &moved}) {
    const int before = (rank() + ranks() - 1) % ranks();
    std::vector<int> seen;
    for (auto [sender, data] : *box) seen.insert(seen.end(), {sender, data[0].value});
    CHECK(seen == std::vector{before, before, before, -1});
    CHECK(reinterpret_cast<std::uintptr_t>(box->values().data()) % alignof(wide) == 0);
  }
}

TEST_CASE("one-shots follow their communicator, also when MPI reuses its handle") {
  for (int colours = 1; colours <= 3; ++colours) {
    const fresh_comm part{rank() % colours, -rank()};
    const traffic calls{.seed = colours, .comm = part};
    const mail sent = calls.own();
    CHECK(calls.discovered(herald::notify(part, sent.receivers)));
    CHECK(calls.delivered(herald::notify_payloadv(part, sent.receivers, sent.values, sent.offsets)));
  }
}

TEST_CASE("the user's wildcard receive sees nothing of herald") {
  int value = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  for_each_algorithm([](const herald::algorithm& choice) {
    herald::notifier n{MPI_COMM_WORLD, choice};
    check_round(n, {1});
  });
  const int own = 42;
  MPI_Send(&own, 1, MPI_INT, rank(), 7, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(value == own);
}

TEST_CASE("counters add up a notifier's own calls") {
  herald::notifier n{MPI_COMM_WORLD, herald::algo::nbx{}};
  const std::array twice{(rank() + 1) % ranks(), (rank() + 1) % ranks()};
  const double start = MPI_Wtime();
  n.notify(twice);
  n.notify_payload(twice, std::array<double, 6>{}, 3);
  const double elapsed = MPI_Wtime() - start;
  herald::notify(MPI_COMM_WORLD, twice);

  const herald::counters seen = n.counters();
  CHECK(seen.calls == 2);
  CHECK(seen.messages == 4);
  CHECK(seen.bytes == 48);
  CHECK(seen.messages_received == 3);
  CHECK(seen.bytes_received == 48);
  CHECK((seen.mpi_bytes > 48) == (ranks() > 1));
  CHECK(seen.seconds > 0);
  CHECK(seen.seconds < 100 * elapsed);
  n.reset_counters();
  CHECK(n.counters().calls == 0);
  CHECK(n.counters().seconds == 0);
}
