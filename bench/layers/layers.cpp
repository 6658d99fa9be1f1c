#include "layers/layers.hpp"

#include <herald/harness/timing.hpp>

#include "harness/world.hpp"
#include "layers/contest.hpp"
#include "patterns/id_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace herald::bench {
namespace {

using namespace layers;

struct benchmark {
  const char* name;
  void (*run)(const contest&);
};

constexpr std::array<benchmark, 6> benchmarks{{{"route", route_contest},
                                               {"directory", directory_contest},
                                               {"search", search_contest},
                                               {"forms", forms_contest},
                                               {"outbox", outbox_contest},
                                               {"request_reply", request_reply_contest}}};

std::string failure_of(const contender& one, MPI_Comm comm) {
  std::string failure;
  for (std::size_t round = 0; round < rounds; ++round) {
    if (one.call(round, true) || !failure.empty()) continue;
    failure = fmt::format("rank {} got a wrong result in round {}", harness::rank_in(comm), round);
  }
  return harness::first_text(comm, failure);
}

std::vector<harness::result> verify_and_time(const std::vector<contender>& contenders, const char* api,
                                             int repetitions, MPI_Comm comm) {
  std::vector<harness::result> results;
  std::vector<harness::batch> batches;
  std::vector<std::size_t> timed;
  for (const contender& one : contenders) {
    results.push_back({.algorithm = one.name, .api = api, .peer = one.is_yardstick});
    if (!one.call) {
      results.back().skipped = "herald was built without it";
      continue;
    }
    results.back().failure = failure_of(one, comm);
    if (!results.back().ok()) continue;
    timed.push_back(results.size() - 1);
    batches.push_back(harness::back_to_back(
        [&one, calls = std::size_t{0}]() mutable { one.call(calls++ % rounds, false); }));
  }

  // Verifying was the warm-up.
  const harness::timing_plan plan{
      .repetitions = repetitions, .batch_seconds = 0.005, .least_calls = 1, .warmup_calls = 0};
  const std::vector<harness::timing> timings = harness::measure(comm, batches, plan);
  for (std::size_t i = 0; i < timed.size(); ++i) results[timed[i]].time = timings[i];
  return results;
}

}  // namespace

std::uint64_t layers::contest::draw(std::uint64_t rank, std::uint64_t round, std::uint64_t index) const {
  return detail::hash_of(detail::hash_of(seed + (rank << 32) + round) + index);
}

std::vector<std::string> layer_names() {
  std::vector<std::string> names(benchmarks.size());
  std::ranges::transform(benchmarks, names.begin(), &benchmark::name);
  return names;
}

int run(const layers_settings& settings) {
  const notifier n{MPI_COMM_WORLD};
  recorder record{n.comm(), "layers", settings.seed, settings.output};
  std::vector<std::string> own_names;

  for (const benchmark& each : benchmarks) {
    if (std::ranges::count(settings.benchmarks, each.name) == 0) continue;
    for (const std::size_t items : settings.items) {
      const auto hold = [&](const std::string& pattern, const std::vector<contender>& contenders) {
        harness::case_results one{.pattern = fmt::format("{}, {} items a rank", pattern, items)};
        one.results = verify_and_time(contenders, each.name, settings.repetitions, n.comm());
        for (const contender& c : contenders) {
          if (!c.is_yardstick && std::ranges::count(own_names, c.name) == 0) own_names.push_back(c.name);
        }
        record.print(harness::table(record.add(std::move(one))));
      };
      record.progress(fmt::format("{}, {} items a rank", each.name, items));
      each.run({n, items, settings.seed, hold});
    }
  }

  for (const std::string& name : own_names)
    record.print(harness::overview(record.results().cases, name) + '\n');
  return record.finish();
}

}  // namespace herald::bench
