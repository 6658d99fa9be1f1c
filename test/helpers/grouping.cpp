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

TEST_CASE("grouping moves items of any length, and writes nothing beside them") {
  constexpr int ranks = 3;
  constexpr std::size_t guard = 80;
  for (const std::size_t longest : {3, 70, 400}) {
    std::minstd_rand random = test::random_of(test::rank(), 0);
    std::vector<int> owners(403);
    std::vector<std::size_t> offsets{0};
    std::vector<std::byte> items;
    std::vector<std::vector<std::byte>> expected(ranks);
    for (int& owner : owners) {
      owner = static_cast<int>(random() % ranks);
      for (std::size_t left = random() % (longest + 1); left > 0; --left)
        items.push_back(expected[owner].emplace_back(static_cast<std::byte>(1 + random() % 255)));
      offsets.push_back(items.size());
    }
    for (std::vector<std::byte>& block : expected) block.resize(block.size() + guard);

    grouping by_owner;
    by_owner.assign(owners, ranks);
    const herald::detail::item_layout layout{1, offsets};
    by_owner.measure(layout);
    std::vector<std::vector<std::byte>> blocks;
    for (const grouping::group& g : by_owner.groups())
      by_owner.place(g, blocks.emplace_back(g.bytes + guard).data());
    by_owner.scatter(items.data(), layout);
    CHECK((blocks == expected));

    for (const grouping::group& g : by_owner.groups()) by_owner.place(g, blocks[g.owner].data());
    items.resize(items.size() + guard, std::byte{7});
    std::vector<std::byte> back(items.size(), std::byte{7});
    by_owner.gather(back.data(), layout);
    CHECK((back == items));
  }
}

}  // namespace
