#include <herald/herald.hpp>

#include "support.hpp"

namespace {

/// Like one of Eigen's fixed vectors: it copies itself by hand, but its bytes are all of it.
struct fixed_vector {
  explicit fixed_vector(double first) : x{first} {}
  fixed_vector(const fixed_vector& other) : x{other.x} {}  // NOLINT(modernize-use-equals-default)
  fixed_vector& operator=(const fixed_vector&) = default;
  bool operator==(const fixed_vector&) const = default;

  double x;
};

struct cell {
  std::pair<int, int> corner;
};

}  // namespace

template <>
inline constexpr bool herald::is_sendable<fixed_vector> = true;
template <>
inline constexpr bool herald::is_sendable<const cell*> = true;

namespace {

static_assert(herald::is_sendable<cell> &&
              herald::is_sendable<std::pair<const int, std::variant<int, cell>>>);
static_assert(herald::is_sendable<std::optional<const cell*>> && !herald::is_sendable<std::optional<cell*>>);

TEST_CASE("pairs, tuples and types that a user vouches for travel in every kind of call") {
  using element = std::pair<std::tuple<int, char>, fixed_vector>;
  const auto of = [](int rank) { return element{{rank, 'x'}, fixed_vector{rank + 0.5}}; };
  herald::notifier n{MPI_COMM_WORLD};
  const std::vector next{(n.rank() + 1) % n.size()};
  const std::vector mine{of(n.rank())};
  const element previous = of((n.rank() + n.size() - 1) % n.size());

  CHECK((n.notify_payload(next, mine)[0][0] == previous));
  CHECK((herald::route{n, next}.forward(mine) == std::vector{previous}));

  herald::section_writer writer;
  writer.append(next[0], mine);
  CHECK((herald::section_reader{writer.send(n)[0]}.read_one<element>() == previous));

  herald::directory<element> by_rank{n};
  by_rank.insert(std::vector<std::uint64_t>(1, n.rank()), mine);
  CHECK((by_rank.find(std::vector<std::uint64_t>(1, next[0]))[0] == of(next[0])));

  const auto right = [](const element&, const element& b) { return b; };
  CHECK((herald::allreduce(n, mine[0], right) == of(n.size() - 1)));
  CHECK((herald::reduce_array(n, mine, right) == of(n.size() - 1)));
}

TEST_CASE("one value is reduced and scanned") {
  test::under_every_algorithm([](herald::notifier& n) {
    const int mine = n.rank() + 1;
    CHECK(herald::allreduce(n, mine, std::plus{}) == n.size() * (n.size() + 1) / 2);
    CHECK(herald::scan(n, mine, std::plus{}) == mine * (mine + 1) / 2);
    CHECK(herald::exscan(n, mine, std::plus{}) == mine * (mine - 1) / 2);
    CHECK(herald::exscan(n, mine, std::ranges::max, -1) == (n.rank() == 0 ? -1 : n.rank()));
  });
}

}  // namespace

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
