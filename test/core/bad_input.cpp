#include <array>
#include <chrono>
#include <cstdint>
#include <thread>

#include "core/traffic.hpp"

using namespace test;

namespace {

// The last rank alone spoils its input. All must hear why, keep their old result, and be able to go on.
void check_refused(herald::notifier& n, const std::string& cause, const std::function<void(mail&)>& spoil) {
  const traffic earlier{3};
  const mail good = earlier.own();
  auto in = n.notify_payloadv(good.receivers, good.values, good.offsets);

  mail sent{{0, 0}, std::vector<std::uint32_t>(20000), {0, 1, 20000}};
  if (rank() == ranks() - 1) spoil(sent);
  const std::string text =
      error_of([&] { n.notify_payloadv(sent.receivers, sent.values, sent.offsets, in); });
  CHECK_MESSAGE(mentions(text, on_rank(ranks() - 1) + cause), text);
  CHECK(earlier.delivered(in));
}

}  // namespace

TEST_CASE("bad receivers, offsets and lengths throw on every rank") {
  for_each_algorithm([](const herald::algorithm& choice) {
    herald::notifier n{MPI_COMM_WORLD, choice};
    check_refused(n, "receiver -1 (entry 1) is out of range", [](mail& sent) { sent.receivers[1] = -1; });
    check_refused(n, "receiver " + std::to_string(ranks()), [](mail& sent) { sent.receivers[0] = ranks(); });
    check_refused(n,
                  "receiver " + std::to_string(MPI_PROC_NULL) + " (entry 0) is out of range for " +
                      std::to_string(ranks()) + " ranks; it is MPI_PROC_NULL",
                  [](mail& sent) { sent.receivers[0] = MPI_PROC_NULL; });
    check_refused(n, "2 receivers need 3 offsets, not 0", [](mail& sent) { sent.offsets.clear(); });
    check_refused(n, "offsets start at 1", [](mail& sent) { sent.offsets[0] = 1; });
    check_refused(n, "offsets decrease at entry 2", [](mail& sent) { sent.offsets[1] = SIZE_MAX; });
    check_refused(n, "offsets end at 20000, but the length of values is 3",
                  [](mail& sent) { sent.values.resize(3); });

    const std::vector<int> values(rank() == 0 ? 3 : 2);
    CHECK(mentions(error_of([&] { n.notify_payload(std::array{0}, values, 2); }),
                   "rank 0: the length of values is 3"));
    check_round(n, {1});
  });
}

TEST_CASE("a width whose product wraps round is refused") {
  const std::vector<char> none;
  CHECK(mentions(
      error_of([&] { herald::notify_payload(MPI_COMM_WORLD, std::array{0, 0}, none, SIZE_MAX / 2 + 1); }),
      "the length of values is 0"));
}

TEST_CASE("element sizes, widths and calls that differ throw on every rank") {
  SKIP_UNLESS(ranks() > 1);
  for_each_algorithm([](const herald::algorithm& choice) {
    herald::notifier n{MPI_COMM_WORLD, choice};
    const bool odd_one = rank() == 1;
    const std::array to{0};
    const std::array<int, 2> two{};
    CHECK(mentions(error_of([&] {
                     odd_one ? void(n.notify_payload(to, std::array{1.0})) : void(n.notify_payload(to, to));
                   }),
                   "rank 1: the element size differs between ranks: 8 here, but 4 on rank 0"));
    CHECK(mentions(error_of([&] { odd_one ? n.notify_payload(to, two, 2) : n.notify_payload(to, to); }),
                   "rank 1: the width differs"));
    CHECK(mentions(error_of([&] { odd_one ? void(n.notify(to)) : void(n.notify_payload(to, to)); }),
                   "rank 1: the call differs"));
    check_round(n, {1});
  });
}

TEST_CASE("a bad algorithm or option on one rank fails the constructor on all") {
  const bool last = rank() == ranks() - 1;
  const auto construct = [](const herald::algorithm& choice, const herald::options& settings = {}) {
    return error_of([&] { const herald::notifier n{MPI_COMM_WORLD, choice, settings}; });
  };
  CHECK(mentions(construct(herald::algo::nary{.top = last ? 1 : 2}),
                 on_rank(ranks() - 1) + "bad algorithm \"nary:1,4,4\""));
  CHECK(mentions(construct({}, {.chunk_bytes = last ? 0U : 1U}), on_rank(ranks() - 1) + "chunk_bytes"));
  if (ranks() > 1) {
    CHECK(mentions(construct({last ? "rsx" : "pex"}),
                   "the algorithm differs between ranks: rsx here, but pex on rank 0"));
    CHECK(mentions(construct({}, {.inline_bytes = last ? 1 : 2}), "inline_bytes 1 here"));
  }
  CHECK(construct({}) == "no error");
}

TEST_CASE("one call through notifiers with different algorithms throws on every rank") {
  SKIP_UNLESS(ranks() > 1);
  const fresh_comm comm;
  for (const auto& [usual, other] : {std::pair{"auto", "nbx"}, {"pcx", "rsx"}, {"node", "auto"}}) {
    herald::notifier most{comm, {usual}};
    herald::notifier last{comm, {other}};
    check_round(most, {1});
    const std::string description = last.description();
    const std::string text =
        error_of([&] { delivers(rank() == ranks() - 1 ? last : most, ring(ranks(), 300'000)); });
    CHECK_MESSAGE(mentions(text, on_rank(ranks() - 1) + "the algorithm differs between ranks: " + other),
                  text);
    check_round(most, {2});
    check_round(last, {3});
    if (other == std::string{"rsx"}) CHECK(last.description() == description);
  }
}

TEST_CASE("ranks that meet in different kinds of call all throw") {
  SKIP_UNLESS(ranks() > 1);
  const fresh_comm comm;
  herald::notifier n{comm};
  const std::array to{0};
  const std::array<std::size_t, 2> offsets{0, 1};
  const std::vector<std::function<void()>> odd_calls{
      [&] { const herald::notifier another{comm}; },
      [&] { herald::notify_payloadv(comm, to, to, offsets); },  // The first one-shot makes a notifier.
      [&] { herald::request_reply<int>(n, to, to, offsets, [](int, auto, auto&) {}); },
      [&] {  // So late that the others look for a mismatch, which the agreement then finds as well.
        std::this_thread::sleep_for(std::chrono::milliseconds{300});
        n.notify(to);
      }};
  for (const auto& odd_call : odd_calls) {
    const std::string text =
        error_of([&] { rank() == 1 ? odd_call() : void(n.notify_payloadv(to, to, offsets)); });
    CHECK_MESSAGE(mentions(text, "rank 1: the call differs between ranks"), text);
    check_round(n, {1});
  }
}

TEST_CASE("a HERALD_TIMEOUT that is no number of seconds is refused") {
  const variable setting{"HERALD_TIMEOUT", "10s"};
  CHECK(mentions(error_of([] { const herald::notifier n{MPI_COMM_WORLD}; }),
                 "HERALD_TIMEOUT=10s: expected a positive"));
}

TEST_CASE("an alarm about different algorithms spares the good call before") {
  SKIP_UNLESS(ranks() >= 3);
  const fresh_comm comm;
  herald::notifier usual{comm, herald::algo::hub{}};
  herald::notifier other{comm, herald::algo::nbx{}};
  const bool last = rank() == ranks() - 1;
  const std::vector<int> to(last ? 2 : 0, rank());
  const std::vector<int> values(to.size() * 20000, 7);

  // The last rank sleeps through the alarm. Its long messages to itself then keep it waiting in the good
  // call.
  auto good = usual.start_payloadv(
      to, values, last ? std::vector<std::size_t>{0, 20000, 40000} : std::vector<std::size_t>{0});
  if (last) {
    std::this_thread::sleep_for(std::chrono::milliseconds{600});
    while (!good.test()) {
    }
  }
  CHECK(good.wait().values().size() == values.size());
  CHECK(
      mentions(error_of([&] { (rank() == 1 ? other : usual).notify({}); }), "rank 1: the algorithm differs"));
  check_round(usual, {1});
}

TEST_CASE("a rank that is merely very late raises no alarm") {
  const fresh_comm comm;
  herald::notifier first{comm, herald::algo::nbx{}};
  herald::notifier second{comm};
  if (rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds{400});
  check_round(first, {1});
  check_round(second, {2});
}

TEST_CASE("a communicator that herald cannot use is refused") {
  CHECK(mentions(error_of([] { const herald::notifier n{MPI_COMM_NULL}; }), "MPI_COMM_NULL"));
  SKIP_UNLESS(ranks() > 1);
  const fresh_comm half{rank() % 2};
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank() % 2, 0, &inter);
  CHECK(mentions(error_of([&] { const herald::notifier n{inter}; }), "intercommunicator"));
  MPI_Comm_free(&inter);
}
