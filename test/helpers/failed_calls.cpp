// A helper's call that fails must change nothing.

#include <herald/herald.hpp>

#include "support.hpp"

namespace {

TEST_CASE("a forward or reverse that fails leaves its result as it was") {
  herald::notifier n{MPI_COMM_WORLD};
  const bool bad = n.rank() == n.size() - 1;
  const int next = (n.rank() + 1) % n.size();
  for (const std::vector<int>& owners :
       {std::vector{n.rank(), n.rank(), next}, std::vector{n.rank(), next, n.rank()}}) {
    const herald::route r{n, owners};
    const std::vector<int> items(bad ? 4 : 3, 5);
    for (const std::size_t size : {0, 2, 3, 7}) {
      std::vector<int> result(size, -1);
      CHECK_THROWS_AS(r.forward(items, result), herald::error);
      CHECK_THROWS_AS(r.reverse(items, result), herald::error);
      CHECK(result == std::vector<int>(size, -1));
    }
  }
}

TEST_CASE("ranks that use different directories in one call are told so") {
  SKIP_UNLESS(test::ranks() > 1);
  herald::notifier n{MPI_COMM_WORLD};
  herald::directory<int> a{n};
  if (n.rank() == 0) herald::directory<int>{n}.local_size();  // Making one is local.
  herald::directory<int> b{n};
  const std::vector<std::uint64_t> ids{5};
  for (int use = 0; use < 2; ++use) {
    test::check_blames_last_rank("the directory differs",
                                 [&] { (n.rank() == n.size() - 1 ? b : a).update(ids, std::vector{9}); });
    a.insert(ids, std::vector{1});
    b.insert(ids, std::vector{2});
    CHECK(a.find(ids)[0] == 1);
    CHECK(b.find(ids)[0] == 2);
  }
}

}  // namespace
