#include "layers/layers.hpp"

#include <herald/harness/candidates.hpp>

#include "harness/random.hpp"
#include "layers/contest.hpp"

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

constexpr auto benchmarks = std::to_array<benchmark>({{"route", route_contest},
                                                      {"halo", halo_contest},
                                                      {"new_halo", new_halo_contest},
                                                      {"late_halo", late_halo_contest},
                                                      {"directory", directory_contest},
                                                      {"directory_changes", directory_changes_contest},
                                                      {"routev", routev_contest},
                                                      {"graph", graph_contest},
                                                      {"search", search_contest},
                                                      {"forms", forms_contest},
                                                      {"bindings", bindings_contest},
                                                      {"outbox", outbox_contest},
                                                      {"message_queue", message_queue_contest},
                                                      {"objects", objects_contest},
                                                      {"request_reply", request_reply_contest}});

harness::candidate candidate_for(const contender& one, const char* api) {
  const auto verify = [&one] {
    std::string failure;
    for (std::size_t round = 0; round < rounds; ++round) {
      if (!one.call(round, true) && failure.empty())
        failure = fmt::format("a wrong result in round {}", round);
    }
    return failure;
  };
  return {
      {.algorithm = one.name,
       .api = api,
       .peer = one.is_yardstick,
       .skipped = one.call ? "" : "herald was built without it"},
      verify,
      harness::back_to_back([&one, calls = std::size_t{0}]() mutable { one.call(calls++ % rounds, false); })};
}

}  // namespace

std::uint64_t layers::contest::draw(std::uint64_t rank, std::uint64_t round, std::uint64_t index) const {
  return harness::random_stream{seed, rank, round, index}.next();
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
  // Verifying is the warm-up.
  const harness::timing_plan plan = suited_to(
      record.results().where,
      {.repetitions = settings.repetitions, .batch_seconds = 0.005, .least_calls = 1, .warmup_calls = 0});

  for (const benchmark& each : benchmarks) {
    if (std::ranges::count(settings.benchmarks, each.name) == 0) continue;
    for (const std::size_t items : settings.items) {
      const auto hold = [&](const std::string& pattern, const std::vector<contender>& contenders) {
        harness::case_results one{.pattern = fmt::format("{}, {} items a rank", pattern, items)};
        std::vector<harness::candidate> candidates;
        for (const contender& c : contenders) {
          candidates.push_back(candidate_for(c, each.name));
          if (!c.is_yardstick && std::ranges::count(own_names, c.name) == 0) own_names.push_back(c.name);
        }
        const auto measure = [&](std::size_t /*index*/) {
          one.results = harness::verify_and_time(n.comm(), candidates, plan, one.pattern,
                                                 settings.output.timeout_seconds);
          return one;
        };
        record.print(harness::table(record.add(measure(0))));
        record.judge(measure);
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
