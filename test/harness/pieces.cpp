#include <herald/harness/harness.hpp>
#include <herald/harness/ratios.hpp>

#include "files/scratch_file.hpp"
#include "output/baseline.hpp"
#include "output/formats.hpp"
#include "support/world.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <set>

using namespace herald::harness;

namespace {

using ranks = std::vector<int>;

ranks receivers(const char* shape, int rank, int size, std::uint64_t round = 0, std::uint64_t seed = 0) {
  return parse_pattern(shape).sends({{}, rank, size, round, seed}).ranks;
}

bool contains(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

timing between(double low_us, double median_us, double high_us) {
  return {.median_us = median_us, .min_us = low_us, .low_us = low_us, .high_us = high_us};
}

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

TEST_CASE("batches last equally long, even if an early one is interrupted") {
  const auto pretend = [](double call_seconds, int interrupted) -> batch {
    return [=, batches = 0](std::size_t calls) mutable {
      return call_seconds * static_cast<double>(calls) + (batches++ == interrupted ? 0.01 : 0);
    };
  };
  const std::vector<batch> batches{pretend(1e-7, -1), pretend(1e-7, 0), pretend(1e-7, 1), pretend(1e-5, -1)};
  for (const timing& time : measure(MPI_COMM_WORLD, batches, {.warmup_calls = 0})) {
    CHECK(time.median_us * static_cast<double>(time.calls) == doctest::Approx(2000).epsilon(0.1));
    CHECK(time.repetitions == 9);
  }
}

TEST_CASE("noise gets more repetitions, and a median its interval") {
  const std::vector<batch> rising{[us = 0](std::size_t) mutable { return 1e-6 * ++us; }};
  const timing time =
      measure(MPI_COMM_WORLD, rising, {.calls = 1, .warmup_calls = 0, .most_repetitions = 21})[0];
  CHECK(time.repetitions == 21);
  CHECK(time.low_us == doctest::Approx(7));
  CHECK(time.high_us == doctest::Approx(15));
}

TEST_CASE("ties are ties, and noise is not ranked") {
  CHECK(speed_over(between(0.9, 1, 1.1), between(1.8, 2, 2.2)).text() == "2.00x (1.64 to 2.44)");
  CHECK(speed_over(between(1.8, 2, 2.2), between(0.9, 1, 1.1)).verdict == standing::slower);
  CHECK(speed_over(between(0.9, 1, 1.1), between(1.05, 1.1, 1.2)).verdict == standing::tie);
  CHECK(speed_over(between(1, 1, 1), between(1.02, 1.02, 1.02)).verdict == standing::tie);
  CHECK(speed_over(between(1, 1.7, 2), between(0.9, 1, 1.5)).verdict == standing::too_noisy);
  timing best_at_best = between(13, 14, 15);
  best_at_best.min_us = 0.5;
  ratios all;
  all.add(speed_over(best_at_best, between(0.9, 1, 1.1)), "loaded");
  CHECK(all.summary().starts_with("too noisy"));
}

TEST_CASE("the advice names the winner, the saving and the line to set") {
  const auto advice_for = [](const timing& of_nbx) {
    case_results one{.pattern = "run", .replay = replayed{.rounds = 1000}};
    one.results = {{.algorithm = "auto", .api = "calls", .time = between(9.9, 10, 10.1)},
                   {.algorithm = "nbx", .api = "calls", .time = of_nbx},
                   {.algorithm = "superset-trusted", .api = "calls", .time = between(1, 1, 1)}};
    return advice({&one, 1});
  };
  CHECK(contains(advice_for(between(5.9, 6, 6.1)),
                 "would save 4 ms of 10 ms\n  export HERALD_ALGORITHM=nbx\n"));
  CHECK(contains(advice_for(between(9.5, 9.8, 10)), "use auto, which ties"));
  CHECK(contains(advice_for(between(3, 6, 20)), "too noisy"));
}

TEST_CASE("every round of a saved case is checked and timed") {
  std::multiset<std::uint64_t> played;
  const auto sound = herald_contender(MPI_COMM_WORLD, {herald::algo::pex{}});
  const auto counting = own_exchange("counting", [&](const request& in, response& out) {
    played.insert(in.round);
    sound->exchange(in, out);
  });
  plan chosen = compare_plan();
  chosen.patterns = {{.name = "long", .own_calls = {{api::payloadv, 1}}, .rounds = 130}};
  chosen.patterns[0].sends = [](const occasion& at) {
    messages sent;
    sent.add(0, at.round == 129 ? 4096 : 8);
    return sent;
  };
  chosen.timing = timing_plan{.repetitions = 1, .calls = 1, .warmup_calls = 0};
  CHECK(case_name(run(MPI_COMM_WORLD, {counting}, chosen).at(0), "payloadv") ==
        "long, payloadv, 8 B to 4 KiB");
  for (std::uint64_t round = 0; round < 129; ++round) CHECK(played.count(round) == 2);
}

TEST_CASE("a baseline is judged against the references, or else the peers") {
  using herald::bench::run_results;
  const auto timed = [](std::string_view name, double us, bool peer) {
    return result{.algorithm = std::string{name}, .api = "notify", .peer = peer, .time = between(us, us, us)};
  };
  for (const bool by_peer : {false, true}) {
    const auto run_with = [&](double own_us, double reference_us) {
      run_results made{.where = {.ranks = 2},
                       .cases = {{.pattern = "ring", .results = {timed("auto", own_us, false)}}}};
      (by_peer ? made.cases[0].results : made.cases[0].references)
          .push_back(timed(mpi_reference, reference_us, true));
      return made;
    };
    const test::scratch_file file{"baseline.json", to_json(run_with(1, 2))};
    MPI_Barrier(MPI_COMM_WORLD);
    herald::bench::baseline earlier{file.path(), 25, run_with(1, 2)};
    MPI_Barrier(MPI_COMM_WORLD);
    const auto slowdown = [&](const run_results& later) {
      return earlier.slowdown(later.cases[0], later.cases[0].results[0]);
    };
    CHECK(slowdown(run_with(3, 6)).empty());
    CHECK(slowdown(run_with(1.2, 2)).empty());
    CHECK(slowdown(run_with(1.5, 2)).starts_with("1.5x as slow"));
    CHECK(slowdown(run_with(0.75, 1)).starts_with("1.5x as slow"));
    CHECK_FALSE(earlier.lacked_references());
  }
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
