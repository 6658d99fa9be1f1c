#include <herald/outbox.hpp>
#include <herald/request_reply.hpp>

#include "support.hpp"

#include <stdexcept>

namespace {

// A reply depends on both ranks and the whole request, and is empty or longer.
void answer(int from, int to, std::span<const int> request, std::vector<double>& reply) {
  if (request.size() == 2) return;
  reply.push_back(100.0 * from + to);
  for (const int value : request) reply.insert(reply.end(), {value + 0.5, -1.0 * value});
}

TEST_CASE("replies come back in request order") {
  test::under_every_algorithm([](herald::notifier& n) {
    herald::inbox<double> replies;
    for (int round = 0; round < 5; ++round) {
      std::minstd_rand random = test::random_of(n.rank(), round);
      std::vector<int> receivers((n.rank() + round) % 3 * 4);
      std::vector<int> values;
      std::vector<std::size_t> offsets{0};
      for (int& to : receivers) {
        to = static_cast<int>(random() % n.size());
        const std::size_t length = round >= 3 && offsets.size() == 2 ? 9000 : random() % 5;
        for (std::size_t i = 0; i < length; ++i) values.push_back(static_cast<int>(random() % 1000));
        offsets.push_back(values.size());
      }
      if (round % 2 == 1) std::ranges::sort(receivers, {}, [](int to) { return to * 5 % 17; });

      herald::request_reply(
          n, receivers, values, offsets,
          [&](int from, std::span<const int> request, std::vector<double>& reply) {
            CHECK(reply.empty());
            answer(from, n.rank(), request, reply);
          },
          replies);

      REQUIRE(std::ranges::equal(replies.senders(), receivers));
      for (std::size_t i = 0; i < receivers.size(); ++i) {
        std::vector<double> expected;
        answer(n.rank(), receivers[i], std::span{values}.subspan(offsets[i], offsets[i + 1] - offsets[i]),
               expected);
        CHECK(std::ranges::equal(replies[i], expected));
      }
    }
  });
}

TEST_CASE("a handler that throws hangs nobody, and requests may alias the replies") {
  test::under_every_algorithm([](herald::notifier& n) {
    herald::outbox<int> box;
    box.push((n.rank() + 1) % n.size(), 1);
    box.push((n.rank() + n.size() - 1) % n.size(), 1);
    const auto ask = [&](auto handler) {
      const auto [receivers, values, offsets] = box.pack();
      return herald::request_reply<int>(n, receivers, values, offsets, handler);
    };
    const auto throwing = [](int, std::span<const int>, std::vector<int>&) {
      if (test::is_last_rank()) throw std::domain_error{"no such cell"};
    };
    if (test::is_last_rank()) {
      CHECK_THROWS_WITH_AS(ask(throwing), "no such cell", std::domain_error);
      CHECK_THROWS_AS(ask(throwing), std::domain_error);
    } else {
      test::check_blames_last_rank("no such cell", [&] { ask(throwing); });
    }

    const auto count_on = [](int, std::span<const int> request, std::vector<int>& reply) {
      reply.assign(500, request[0] + 1);
    };
    herald::inbox<int> replies = ask(count_on);
    herald::request_reply(n, replies.senders(), replies.values(), replies.offsets(), count_on, replies);
    CHECK(std::ranges::equal(replies.senders(), box.pack().receivers));
    CHECK(std::ranges::equal(replies.values(), std::vector<int>(500 * box.size(), 3)));
  });
}

}  // namespace
