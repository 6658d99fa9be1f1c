#include <herald/outbox.hpp>

#include "support.hpp"

#include <map>
#include <numeric>

namespace {

using messages = std::map<int, std::vector<int>>;

messages fill(herald::outbox<int>& box, std::minstd_rand random, int receivers, int stride) {
  messages expected;
  for (int step = 0, steps = static_cast<int>(random() % 200); step < steps; ++step) {
    const int to = static_cast<int>(random() % receivers) * stride;
    const std::vector<int> values(random() % 10 == 0 ? 90 : random() % 3, step);
    if (values.size() == 1) {
      box.push(to, step);
    } else if (step % 2 == 0) {
      box.append(to, values);
    } else {
      std::ranges::fill(box.extend(to, values.size()), step);
    }
    expected[to].insert(expected[to].end(), values.begin(), values.end());
  }
  return expected;
}

TEST_CASE("an outbox filled in any order packs one message per receiver") {
  herald::outbox<int> box;
  for (int round = 0; round < 40; ++round) {
    if (round % 7 == 0) box = {};
    const messages expected = fill(box, test::random_of(test::rank(), round), 1 + round, 1 << round % 24);
    const auto [receivers, values, offsets] = box.pack();
    messages packed;
    for (std::size_t i = 0; i < receivers.size(); ++i) {
      packed[receivers[i]].assign(values.begin() + offsets[i], values.begin() + offsets[i + 1]);
      CHECK(std::ranges::equal(box.message_to(receivers[i]), packed[receivers[i]]));
    }
    CHECK(box.size() == expected.size());
    CHECK((packed == expected));
    box.clear();
  }
}

TEST_CASE("an outbox takes long and short rounds in turn, and can be moved while it is filled") {
  herald::outbox<int> box;
  for (const int count : {100'000, 100'000, 3, 200'000, 0, 5}) {
    std::vector<int> expected(count);
    std::iota(expected.begin(), expected.end(), count);
    for (const int value : expected) box.push(1 << 30, value);
    herald::outbox<int> other = std::move(box);
    box.push(1 << 30, -1);  // NOLINT(bugprone-use-after-move): it is empty then.
    CHECK(box.message_to(1 << 30).size() == 1);
    box = std::move(other);
    CHECK(std::ranges::equal(box.message_to(1 << 30), expected));
    CHECK(box.message_to(0).empty());
    box.clear();
  }
}

TEST_CASE("an outbox aligns its values, and survives a count that it refuses") {
  struct alignas(128) wide {
    int value;
  };
  herald::outbox<wide> box;
  for (int i = 0; i < 100; ++i) box.push(9 - i / 10, {i});
  const wide* last = box.extend(0, 1).data();
  CHECK(&box.message_to(0).back() == last);
  CHECK(reinterpret_cast<std::uintptr_t>(box.pack().values.data()) % alignof(wide) == 0);
  CHECK(reinterpret_cast<std::uintptr_t>(last) % alignof(wide) == 0);
  CHECK_THROWS_AS(box.extend(0, std::size_t{1} << 60), herald::error);
  CHECK(box.message_to(0).size() == 11);
}

TEST_CASE("an outbox delivers, and is empty afterwards") {
  test::under_every_algorithm([](herald::notifier& n) {
    messages expected;
    for (int from = 0; from < n.size(); ++from) {
      herald::outbox<int> theirs;
      messages sent = fill(theirs, test::random_of(from, 1), n.size(), 1);
      if (sent.contains(n.rank())) expected[from] = sent[n.rank()];
    }
    herald::outbox<int> box;
    fill(box, test::random_of(n.rank(), 1), n.size(), 1);
    messages arrived;
    for (const auto [from, data] : box.send(n)) arrived[from].assign(data.begin(), data.end());
    CHECK((arrived == expected));
    CHECK(box.empty());

    if (test::is_last_rank()) box.push(-1, 5);
    test::check_blames_last_rank("-1", [&] { box.send(n); });
    CHECK(box.message_to(-1).size() == (test::is_last_rank() ? 1 : 0));
  });
}

}  // namespace
