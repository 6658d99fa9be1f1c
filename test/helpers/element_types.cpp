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
