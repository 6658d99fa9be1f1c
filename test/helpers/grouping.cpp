#include "base/grouping.hpp"

#include "support.hpp"

#include <numeric>

namespace {

using herald::detail::grouping;

TEST_CASE("grouping is a stable sort, also among far more ranks than a test can start") {
  for (const int ranks : {5, 2'000'000'000}) {
    std::minstd_rand random = test::random_of(test::rank(), 0);
    std::vector<int> owners(803);
    for (int& owner : owners) owner = static_cast<int>(random() % 6) * (ranks / 5);  // The sixth is nobody.
    std::vector<int> items(owners.size());
    std::iota(items.begin(), items.end(), 0);
    std::vector<int> expected = items;
    std::ranges::sort(expected, {}, [&](int item) { return std::pair{owners[item], item}; });

    grouping by_owner;
    by_owner.assign(owners, ranks);
    by_owner.measure({sizeof(int)});
    std::vector<int> sorted(items.size());
    std::size_t first = 0;
    for (const grouping::group& g : by_owner.groups()) {
      const int owner = owners[expected[first]];
      CHECK(g.owner == (owner == ranks ? grouping::nobody : owner));
      by_owner.place(g, reinterpret_cast<std::byte*>(&sorted[first]));
      first += g.count;
    }
    by_owner.scatter(reinterpret_cast<const std::byte*>(items.data()), {sizeof(int)});
    CHECK((sorted == expected));
    CHECK_FALSE(by_owner.contiguous());

    std::ranges::sort(owners, std::greater{});
    by_owner.assign(owners, ranks);
    CHECK(by_owner.contiguous());
  }
}

}  // namespace
