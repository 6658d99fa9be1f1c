#include <herald/route.hpp>

#include "support.hpp"

#include <numeric>

namespace {

using herald::route;

enum shape { scattered, grouped, to_last_rank, shapes };

std::vector<int> owners_of(int rank, int kind, std::size_t items) {
  std::minstd_rand random = test::random_of(rank, kind);
  std::vector<int> owners(rank % 4 == 2 ? 0 : items);
  for (int& owner : owners) {
    owner = kind == to_last_rank ? test::ranks() - 1 : static_cast<int>(random() % test::ranks());
    if (random() % 8 == 0) owner = route::drop;
  }
  if (kind == grouped) std::ranges::sort(owners, std::greater{});
  return owners;
}

/// Items in the form of an inbox.
struct item_list {
  std::vector<int> ranks;
  std::vector<int> values;
  std::vector<std::size_t> offsets{0};

  void add(int rank, int label, std::size_t length) {
    ranks.push_back(rank);
    for (std::size_t k = 0; k < length; ++k) values.push_back(label * 16 + static_cast<int>(k));
    offsets.push_back(values.size());
  }
  bool equals(const herald::inbox<int>& in) const {
    return std::ranges::equal(in.senders(), ranks) && std::ranges::equal(in.values(), values) &&
           std::ranges::equal(in.offsets(), offsets);
  }
};

/// What this rank sends, what should arrive here, and what an echo should bring back.
struct journey {
  std::vector<int> owners;
  item_list sent, arrived, echoed;

  /// Without a width, lengths vary, and a dropped item comes back empty rather than as zeros.
  journey(int kind, std::size_t items, std::optional<std::size_t> width) {
    const int here = test::rank();
    for (int from = 0; from < test::ranks(); ++from) {
      const std::vector<int> theirs = owners_of(from, kind, items);
      if (from == here) owners = theirs;
      for (std::size_t i = 0; i < theirs.size(); ++i) {
        const int label = 1 + static_cast<int>(i) * 64 + from;
        const std::size_t length = width.value_or((i + from) % 4);
        if (theirs[i] == here) arrived.add(from, label, length);
        if (from != here) continue;
        sent.add(theirs[i], label, length);
        echoed.add(theirs[i], label, theirs[i] == route::drop ? 0 : length);
        if (width) echoed.values.resize(sent.values.size());
      }
    }
  }
};

void check_fixed(const herald::notifier& n, int kind, std::size_t items, std::size_t width) {
  CAPTURE(kind);
  CAPTURE(width);
  const journey j{kind, items, width};
  const route r{n, j.owners};
  CHECK(r.size() == j.owners.size());
  CHECK(r.arrivals() == j.arrived.ranks.size());
  CHECK((r.forward(j.sent.values, width) == j.arrived.values));
  std::vector<int> back(j.sent.values.size(), -1);
  r.reverse(j.arrived.values, width, std::span{back});
  CHECK((back == j.echoed.values));
}

TEST_CASE("a route carries fixed items there and back") {
  test::under_every_algorithm([](herald::notifier& n) {
    for (int kind = 0; kind < shapes; ++kind) check_fixed(n, kind, 40, 1 + kind);
  });
  check_fixed(herald::notifier{MPI_COMM_WORLD, herald::algo::superset{.trusted = true}}, scattered, 40, 1);
  const herald::notifier n{MPI_COMM_WORLD};
  for (std::size_t width = 0; width < 10; ++width) check_fixed(n, scattered, 30, width);
  for (int kind = 0; kind < shapes; ++kind) check_fixed(n, kind, 80'000 / n.size(), 15);
}

TEST_CASE("a route carries variable items there and back, also in place") {
  test::under_every_algorithm([](herald::notifier& n) {
    for (int kind = 0; kind < shapes; ++kind) {
      CAPTURE(kind);
      const journey j{kind, 40, std::nullopt};
      const route r{n, j.owners};
      herald::inbox<int> in = r.forwardv(j.sent.values, j.sent.offsets);
      CHECK(j.arrived.equals(in));
      r.reversev(in.values(), in.offsets(), in);
      CHECK(j.echoed.equals(in));
    }
  });
}

TEST_CASE("a route describes itself, and one vector can be input and result") {
  const herald::notifier n{MPI_COMM_WORLD};
  const journey j{scattered, 50, 1};
  const route r{n, j.owners};

  std::vector<int> senders;
  for (std::size_t i = 0; i < r.senders().size(); ++i)
    senders.resize(r.arrival_offsets()[i + 1], r.senders()[i]);
  CHECK((senders == j.arrived.ranks));
  std::vector<int> receivers;
  for (int to = 0; to < n.size(); ++to) {
    if (std::ranges::count(j.owners, to) > 0) receivers.push_back(to);
  }
  CHECK(std::ranges::equal(r.receivers(), receivers));

  std::vector<int> items = j.sent.values;
  r.forward(items, items);
  CHECK((items == j.arrived.values));
  r.reverse(items, items);
  CHECK((items == j.echoed.values));
}

TEST_CASE("bad input to a route throws on every rank, and the next call works") {
  test::under_every_algorithm([](herald::notifier& n) {
    const bool bad = test::is_last_rank();
    const int next = (n.rank() + 1) % n.size();
    test::check_blames_last_rank("owner -1 of item 1", [&] { route{n, std::vector{next, bad ? -1 : 0}}; });

    const route r{n, std::vector{next, next}};
    std::vector<int> items(bad ? 3 : 2, n.rank());
    test::check_blames_last_rank("3 values", [&] { r.forward(items, items); });
    CHECK((items == std::vector<int>(bad ? 3 : 2, n.rank())));
    const std::vector<int> two{7, 8};
    test::check_blames_last_rank("room for 3", [&] { r.reverse(two, std::span{items}); });
    test::check_blames_last_rank("too large", [&] { r.forward(two, bad ? ~std::size_t{0} : 1); });
    using offsets = std::vector<std::size_t>;
    for (const offsets& wrong : {offsets{0, 2}, offsets{0, 2, 1}, offsets{0, 1, 3}}) {
      test::check_blames_last_rank("offsets", [&] { r.forwardv(two, bad ? wrong : offsets{0, 1, 2}); });
    }

    if (n.size() > 1) {
      CHECK_THROWS_AS(bad ? (void)r.forward(std::vector<char>(2)) : (void)r.forward(two), herald::error);
      CHECK_THROWS_AS(bad ? r.reverse(two) : r.forward(two), herald::error);
      const route other{n, std::vector{0, 0}};
      CHECK_THROWS_AS((bad ? other : r).forward(two), herald::error);
    }
    CHECK((r.forward(two) == two));
  });
}

}  // namespace
