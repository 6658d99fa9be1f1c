#include <herald/directory.hpp>

#include "support.hpp"

#include <map>
#include <numeric>

namespace {

struct batch {
  std::vector<std::uint64_t> ids;
  std::vector<int> values;
};

// Few distinct ids, so that they repeat within and between ranks, with the extremes among them.
batch batch_of(int rank, int round, std::uint64_t distinct) {
  std::minstd_rand random = test::random_of(rank, round);
  batch drawn;
  for (std::uint64_t i = 0, count = random() % (2 * distinct / test::ranks() + 2); i < count; ++i) {
    const std::uint64_t k = random() % distinct;
    drawn.ids.push_back(k % 3 == 0 ? k << 40 : 1 - k / 2);
    drawn.values.push_back(static_cast<int>(random()));
  }
  return drawn;
}

void check_against_a_map(const herald::notifier& n, int rounds, std::uint64_t distinct) {
  herald::directory<int> directory{n};
  std::map<std::uint64_t, int> model;
  std::vector<std::optional<int>> answers;
  for (int round = 0; round < rounds; ++round) {
    const int operation = round % 3;
    for (int from = 0; from < n.size(); ++from) {
      const auto [ids, values] = batch_of(from, round, distinct);
      for (std::size_t i = 0; i < ids.size(); ++i) {
        if (operation == 0) model.emplace(ids[i], values[i]);
        if (operation == 1) model[ids[i]] = values[i];
        if (operation == 2) model.erase(ids[i]);
      }
      if (from != n.rank()) continue;
      if (operation == 0) directory.insert(ids, values);
      if (operation == 1) directory.update(ids, values);
      if (operation == 2) directory.erase(ids);
    }

    const std::vector<std::uint64_t> queries = batch_of(n.rank(), 1000 + round, distinct).ids;
    std::vector<std::optional<int>> expected;
    expected.reserve(queries.size());
    for (const std::uint64_t id : queries) {
      expected.push_back(model.contains(id) ? std::optional{model[id]} : std::nullopt);
    }
    directory.find(queries, answers);
    CHECK((answers == expected));

    auto entries = static_cast<long>(directory.local_size());
    MPI_Allreduce(MPI_IN_PLACE, &entries, 1, MPI_LONG, MPI_SUM, n.comm());
    CHECK(entries == std::ssize(model));
  }
}

TEST_CASE("a directory behaves like one map") {
  test::under_every_algorithm([](herald::notifier& n) { check_against_a_map(n, 4, 60); });
  check_against_a_map(herald::notifier{MPI_COMM_WORLD}, 60, 8);
  check_against_a_map(herald::notifier{MPI_COMM_WORLD}, 7, 3000);
}

TEST_CASE("a directory spreads evenly spaced ids over the ranks") {
  const herald::notifier n{MPI_COMM_WORLD};
  std::vector<std::uint64_t> ids(1000);
  for (std::uint64_t i = 0; i < ids.size(); ++i) ids[i] = (i * n.size() + n.rank()) << 32;
  herald::directory<std::uint64_t> directory{n};
  directory.insert(ids, ids);
  CHECK(directory.local_size() > 850);
  CHECK(directory.local_size() < 1150);
  CHECK(std::ranges::equal(directory.find(ids), ids));
}

TEST_CASE("bad input to a directory throws on every rank, and changes nothing") {
  test::under_every_algorithm([](herald::notifier& n) {
    const bool bad = test::is_last_rank();
    const std::vector<std::uint64_t> ids{1, 2};
    const std::vector<int> values{10, 20};
    herald::directory<int> directory{n};
    directory.insert(ids, values);

    test::check_blames_last_rank("2 ids have 3 values",
                                 [&] { directory.update(ids, std::vector<int>(bad ? 3 : 2)); });
    if (n.size() > 1) {
      CHECK_THROWS_AS(bad ? directory.erase(ids) : (void)directory.find(ids), herald::error);
      CHECK_THROWS_AS(bad ? directory.insert(ids, values) : directory.update(ids, std::vector{0, 0}),
                      herald::error);
    }
    CHECK(std::ranges::equal(directory.find(ids), values));
  });
}

}  // namespace
