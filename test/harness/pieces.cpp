#include <herald/harness/harness.hpp>

#include "output/formats.hpp"
#include "support/world.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>

using namespace herald::harness;

namespace {

using ranks = std::vector<int>;

ranks receivers(const char* shape, int rank, int size, std::uint64_t round = 0, std::uint64_t seed = 0) {
  return parse_pattern(shape).sends({{}, rank, size, round, seed}).ranks;
}

bool contains(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("patterns have their shapes") {
  CHECK(receivers("ring", 0, 5) == ranks{1, 4});
  CHECK(receivers("stencil2d", 0, 16) == ranks{1, 3, 4, 5, 7, 12, 13, 15});
  CHECK(receivers("stencil3d", 77, 1024).size() == 26);
  CHECK(receivers("stencil3d", 3, 7) == ranks{2, 4});
  CHECK(receivers("all-to-one", 4, 5, 2) == ranks{2});
  CHECK(receivers("one-to-all", 2, 3, 2) == ranks{0, 1, 2});
  CHECK(receivers("one-to-all", 1, 3, 2).empty());
  CHECK(receivers("random:26", 5, 1024).size() == 26);
  CHECK(receivers("random", 0, 2) == ranks{1});
  CHECK(receivers("front", 0, 2) == ranks{1});
}

TEST_CASE("random patterns follow the seed and the round") {
  for (const char* shape : {"random", "power-law", "front", "ragged"}) {
    const auto whole = [&](std::uint64_t round, std::uint64_t seed) {
      std::vector<ranks> lists(64);
      for (int rank = 0; rank < 64; ++rank) lists[rank] = receivers(shape, rank, 64, round, seed);
      return lists;
    };
    CHECK(whole(3, 1) == whole(3, 1));
    CHECK(whole(3, 1) != whole(4, 1));
    CHECK(whole(3, 1) != whole(3, 2));
  }
}

TEST_CASE("the classic pattern follows its formula") {
  const pattern classic = parse_pattern("classic");
  const auto integers = [&](api kind) {
    const messages sent = classic.sends({{kind}, 2, 7});
    std::vector<int> values(sent.values.size() / sizeof(int));
    std::memcpy(values.data(), sent.values.data(), sent.values.size());
    return values;
  };
  CHECK(receivers("classic", 2, 7) == ranks{1, 2, 5, 6});
  CHECK(integers(api::payload) == std::vector<int>(4, 7));
  CHECK(integers(api::payloadv) == std::vector<int>(8, 11));
}

TEST_CASE("bad patterns are refused") {
  for (const char* text :
       {"", "spiral", "ring:2", "random:", "random:0", "random:4x", "random:99999999999"}) {
    CHECK_THROWS_AS(parse_pattern(text), herald::error);
  }
  const pattern outside = make_pattern("outside", [](const occasion& at) { return ranks{at.rank + 1}; });
  CHECK_THROWS_AS(run(MPI_COMM_WORLD, {}, {.patterns = {outside}, .calls = {{}}}), herald::error);
}

TEST_CASE("a case counts its messages, and bins them") {
  const int size = test::ranks();
  const case_results one =
      run(MPI_COMM_WORLD, {}, {.patterns = {parse_pattern("dense")}, .calls = {{api::payload, 5}}}).at(0);
  CHECK(one.messages == size * size);
  CHECK(one.items == 5 * size * size);
  CHECK(one.fixed_shape);
  CHECK(one.matrix.bytes == std::vector<std::uint64_t>(size * size, 5));
}

TEST_CASE("a repetition takes as long as its slowest rank, and contenders take turns") {
  std::string order;
  const auto pretend = [&](char name) -> batch {
    return [&order, name, repetition = 0](std::size_t calls) mutable {
      order += name;
      return 1e-6 * static_cast<double>(calls) * ++repetition * (test::rank() + 1);
    };
  };
  const std::vector<batch> batches{pretend('a'), pretend('b')};
  const timing time = measure(MPI_COMM_WORLD, batches, {.repetitions = 5, .calls = 10, .warmup_calls = 0})[1];
  const double size = test::ranks();
  CHECK(order == "ababababab");
  CHECK(time.min_us == doctest::Approx(size));
  CHECK(time.median_us == doctest::Approx(3 * size));
  CHECK(time.max_us == doctest::Approx(5 * size));
  CHECK(time.spread == doctest::Approx(2.0 / 3));
  CHECK(time.rank_min_us == doctest::Approx(3));
  CHECK(time.rank_mean_us == doctest::Approx(1.5 * (size + 1)));
}

TEST_CASE("the overview compares with the fastest peer of each case") {
  const auto one = [](const char* name, double own_us, double peer_us) {
    case_results made{name};
    made.results = {{.algorithm = "auto", .api = "notify", .time = timing{own_us}},
                    {.algorithm = "slow", .api = "notify", .peer = true, .time = timing{100}},
                    {.algorithm = "fast", .api = "notify", .peer = true, .time = timing{peer_us}}};
    return made;
  };
  const std::vector<case_results> cases{one("won", 1, 8), one("lost", 4, 2)};
  CHECK(contains(overview(cases, "auto"), "2.00x as fast (geometric mean of 2), worst 0.50x (lost, notify)"));
}

TEST_CASE("names stay text in every format") {
  herald::bench::run_results run;
  run.cases = {{.pattern = "=1+\"<b>\x01\xff", .results = {{"a", "notify"}}}};
  CHECK(contains(to_csv(run), "\n\"'=1+\"\"<b>\x01\uFFFD\","));
  CHECK(contains(to_junit(run), "\"=1+&#34;&#60;b&#62;?\uFFFD, notify\""));
  CHECK(contains(to_json(run), "\"=1+\\\"<b>\\u0001\uFFFD\""));
}
