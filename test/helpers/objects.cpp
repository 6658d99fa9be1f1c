#include "support.hpp"

#if !__has_include(<cereal/cereal.hpp>)
TEST_CASE("objects are exchanged, where cereal is installed" * doctest::skip()) {}
#else
#include <herald/objects.hpp>

#include <stdexcept>

namespace {

struct patch {
  std::string name;
  std::map<int, std::vector<std::string>> labels;
  std::shared_ptr<int> shared;

  template <class Archive>
  void serialize(Archive& archive, std::uint32_t /*version*/) {
    if (name == "broken") throw std::range_error{"no luck"};
    archive(name, labels, shared);
  }
};

patch patch_of(int from, int to, std::shared_ptr<int> shared = {}) {
  return {std::string(from * 3000 + to, 'x'), {{from, {"", "a"}}, {-1 - to, {}}}, std::move(shared)};
}

/// Saves two bytes, and loads `Loaded`.
template <int Loaded>
struct lopsided {
  void save(cereal::BinaryOutputArchive& archive) const { archive('a', 'b'); }
  void load(cereal::BinaryInputArchive& archive) { archive(std::array<char, Loaded>{}); }
};

struct nothing {
  void serialize(auto& /*archive*/) {}
};

TEST_CASE("objects arrive by sender, and a failure to write one is an error on every rank") {
  test::under_every_algorithm([](herald::notifier& n) {
    const auto sends = [](int from, int to) { return (from + to) % 3 != 1; };
    const auto shared = std::make_shared<int>(n.rank());
    std::map<int, patch> sent;
    for (int to = 0; to < n.size(); ++to) {
      if (sends(n.rank(), to)) sent[to] = patch_of(n.rank(), to, shared);
    }

    std::map<int, patch> bad = sent;
    if (test::is_last_rank()) bad[n.rank()].name = "broken";
    test::check_blames_last_rank("no luck", [&] { herald::exchange(n, bad); });
    bad = sent;
    if (test::is_last_rank()) bad[n.size()] = {};
    test::check_blames_last_rank("out of range", [&] { herald::exchange(n, bad); });

    const std::map<int, patch> arrived = herald::exchange(n, sent);
    CHECK(arrived.size() == sent.size());
    for (const auto& [from, got] : arrived) {
      const patch expected = patch_of(from, n.rank());
      CHECK((sends(from, n.rank()) && got.name == expected.name && got.labels == expected.labels));
      CHECK(*got.shared == from);
    }
  });
}

TEST_CASE("an empty object arrives, and one that loads other than it saves is refused") {
  const herald::notifier n{MPI_COMM_WORLD};
  const int next = (n.rank() + 1) % n.size();
  CHECK_THROWS_WITH_AS(herald::exchange(n, std::map<int, lopsided<1>>{{next, {}}}),
                       doctest::Contains("is longer"), herald::error);
  CHECK_THROWS_WITH_AS(herald::exchange(n, std::map<int, lopsided<3>>{{next, {}}}),
                       doctest::Contains("is shorter"), herald::error);
  CHECK(herald::exchange(n, std::map<int, nothing>{{next, {}}}).size() == 1);
}

}  // namespace
#endif
