#include <herald/collectives.hpp>
#include <herald/message_queue.hpp>

#include "support.hpp"

#include <stdexcept>

namespace {

struct hop {
  int number;  ///< Among the items from this sender to this receiver.
  int left;
  unsigned key;
};

/// Ranks produce very different amounts, and handlers send none, one or two items on. Returns the senders
/// and keys in the order in which they were handled.
std::vector<std::pair<int, unsigned>> run_tree(herald::message_queue<hop>& q, herald::notifier& n) {
  std::vector<int> sent(n.size());
  std::vector<int> handled(n.size());
  std::vector<std::pair<int, unsigned>> trace;
  int out_of_order = 0;
  const auto send = [&](unsigned key, int left) {
    const int to = static_cast<int>(key / 8 % n.size());
    q.send(to, {sent[to]++, left, key});
  };
  std::minstd_rand random = test::random_of(n.rank(), 0);
  q.run(
      [&] {
        for (int i = 0; i < (n.rank() + 2) % 3 * 40; ++i) send(static_cast<unsigned>(random()), i % 5);
      },
      [&](int from, const hop& item) {
        out_of_order += item.number != handled[from]++;
        trace.emplace_back(from, item.key);
        for (unsigned child = 0; item.left > 0 && child < item.key % 3; ++child)
          send(item.key * 2654435761U + child, item.left - 1);
      });
  herald::alltoall(n, sent, sent);
  CHECK(handled == sent);
  CHECK(out_of_order == 0);
  return trace;
}

/// Passes one item round the ranks.
void check_works(herald::message_queue<int>& q, const herald::notifier& n) {
  int handled = 0;
  q.run([&] { q.send((n.rank() + 1) % n.size(), 2); },
        [&](int, int left) {
          ++handled;
          if (left > 0) q.send((n.rank() + 1) % n.size(), left - 1);
        });
  CHECK(handled == 3);
}

TEST_CASE("a queue handles each item once, in one order under every algorithm and in every run") {
  std::vector<std::pair<int, unsigned>> first;
  test::under_every_algorithm([&, runs = 0](herald::notifier& n) mutable {
    herald::message_queue<hop> q{n, 10 * sizeof(hop) + 1};
    if (runs++ == 0) first = run_tree(q, n);
    CHECK((run_tree(q, n) == first));
    q.run([] {}, [](int, const hop&) { FAIL_CHECK("nothing was sent"); });
  });
}

TEST_CASE("a queue ends under a trusted superset, whose own calls take no global step") {
  const int next = (test::rank() + 1) % test::ranks();
  const int previous = (test::rank() + test::ranks() - 1) % test::ranks();
  const auto ring = [=](std::span<const int>, std::vector<int>& receivers, std::vector<int>& senders) {
    receivers = {next};
    senders = {previous};
  };
  const herald::notifier n{MPI_COMM_WORLD, herald::algo::superset{ring, true}};
  herald::message_queue<int> q{n};
  int handled = 0;
  q.run([&] { n.rank() == 0 ? q.send(next, 2 * n.size()) : void(); },
        [&](int, int left) {
          ++handled;
          if (left > 1) q.send(next, left - 1);
        });
  CHECK(handled == 2);
}

TEST_CASE("producers are never more than one buffer ahead of the one rank that they all send to") {
  constexpr int buffer = 500;
  constexpr int items = 20 * buffer;
  herald::notifier n{MPI_COMM_WORLD};
  herald::message_queue<int> q{n, buffer * sizeof(int)};
  int produced = 0;
  int handled = 0;
  int furthest_ahead = 0;
  q.run(
      [&] {
        while (produced < items) q.send(0, ++produced);
      },
      [&](int, int number) {
        ++handled;
        furthest_ahead = std::max(furthest_ahead, std::abs(number - produced));
      });
  CHECK(handled == (n.rank() == 0 ? items * n.size() : 0));
  CHECK(furthest_ahead == (n.rank() == 0 ? buffer - 1 : 0));
}

TEST_CASE("a handler that keeps sending to its own rank does not shut out the others") {
  const herald::notifier n{MPI_COMM_WORLD};
  herald::message_queue<bool> q{n};
  bool stopped = false;
  int waits = 0;
  q.run(
      [&] {
        q.send(n.rank(), false);
        q.send((n.rank() + 1) % n.size(), true);
      },
      [&](int, bool stop) {
        stopped |= stop;
        if (!stopped && ++waits < 1000) q.send(n.rank(), false);
      });
  CHECK((stopped && waits < 1000));
}

TEST_CASE("a failure ends the run on every rank, and the queue works again") {
  test::under_every_algorithm([](herald::notifier& n) {
    herald::message_queue<int> q{n, 4 * sizeof(int)};
    const auto produce = [&] {
      for (int i = 0; i < 10; ++i) q.send(n.size() - 1, i);
    };
    const auto ignore = [](int, int) {};
    const auto check_rethrown = [&](const char* cause, const auto& producer, const auto& handler) {
      if (test::is_last_rank()) {
        CHECK_THROWS_WITH_AS(q.run(producer, handler), "no luck", std::range_error);
      } else {
        CHECK_THROWS_WITH_AS(q.run(producer, handler), doctest::Contains(cause), herald::error);
      }
      check_works(q, n);
    };
    const auto throw_at = [](int fatal) {
      return [fatal](int, int item) { item == fatal ? throw std::range_error{"no luck"} : void(); };
    };
    const auto swallow = [&] {
      for (int attempt = 0; attempt < 2; ++attempt) try {
          produce();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): what is being tested.
        }
    };

    check_rethrown("its handler threw: no luck", produce, throw_at(1));  // Inside the producer's `send`.
    check_rethrown("its handler threw: no luck", produce, throw_at(9));  // After the producer.
    check_rethrown("its handler threw: no luck", swallow, throw_at(1));
    check_rethrown(
        "its producer threw: no luck", [&] { produce(), throw_at(n.size() - 1)(0, n.rank()); }, ignore);

    test::check_blames_last_rank("receiver -7",
                                 [&] { q.run([&] { q.send(test::is_last_rank() ? -7 : 0, 0); }, ignore); });
    test::check_blames_last_rank("out of range",
                                 [&] { q.run(produce, [&](int, int) { q.send(n.size(), 0); }); });
    check_works(q, n);
  });
}

TEST_CASE("a queue refuses to be misused") {
  const herald::notifier n{MPI_COMM_WORLD};
  const auto ignore = [](int, auto) {};
  herald::message_queue<int> q{n};
  CHECK_THROWS_WITH_AS(q.send(0, 1), doctest::Contains("only the producer"), herald::error);
  CHECK_THROWS_WITH_AS(q.run([&] { q.run([] {}, ignore); }, ignore), doctest::Contains("running already"),
                       herald::error);
  if (n.size() > 1) {
    herald::message_queue<double> other{n};
    test::check_blames_last_rank(
        "item size", [&] { test::is_last_rank() ? other.run([] {}, ignore) : q.run([] {}, ignore); });
  }

  herald::message_queue<int> moved = std::move(q);
  check_works(moved, n);
  CHECK_THROWS_AS(moved.send(0, 1), herald::error);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK_THROWS_WITH_AS(q.run([] {}, ignore), doctest::Contains("moved from"), herald::error);
}

}  // namespace
