// `herald collectives`: chooses the cases, runs them, and reports.

#include <herald/harness/candidates.hpp>
#include <herald/harness/ratios.hpp>
#include "collectives/arithmetic.hpp"
#include "collectives/run_case.hpp"
#include "harness/text.hpp"
#include "harness/world.hpp"
#include "word_list.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace herald::bench {
namespace {

void require_known(const char* what, const std::string& name, const std::vector<std::string>& known) {
  if (contains(known, name)) return;
  throw error{fmt::format("unknown {} \"{}\"; choose from {}", what, name, fmt::join(known, ", "))};
}

std::vector<benchmark> chosen_benchmarks(const std::vector<std::string>& names) {
  std::vector<std::string> known{"all", "collectives", "floor"};
  std::vector<benchmark> chosen;
  for (const auto& [family, members] : {std::pair{"collectives", movement_benchmarks()},
                                        {"collectives", variable_benchmarks()},
                                        {"collectives", reduction_benchmarks()},
                                        {"floor", floor_benchmarks()}}) {
    for (const benchmark& one : members) {
      known.push_back(one.name);
      if (contains(names, "all") || contains(names, family) || contains(names, one.name))
        chosen.push_back(one);
    }
  }
  for (const std::string& name : names) require_known("benchmark", name, known);
  return chosen;
}

std::vector<std::string> chosen_types(const std::vector<std::string>& names) {
  std::vector<std::string> known = type_names();
  known.emplace_back("all");
  for (const std::string& name : names) require_known("type", name, known);
  return contains(names, "all") ? type_names() : names;
}

std::vector<std::size_t> chosen_sizes(const collectives_settings& settings) {
  if (!settings.sizes.empty()) return settings.sizes;
  if (settings.min_size > settings.max_size) throw error{"--min-size is above --max-size"};
  std::vector<std::size_t> sizes;
  for (std::size_t size = settings.min_size; size <= settings.max_size; size *= settings.size_factor) {
    sizes.push_back(size);
  }
  return sizes;
}

std::vector<named_notifier> chosen_notifiers(MPI_Comm comm, const std::vector<std::string>& names) {
  std::vector<named_notifier> notifiers;
  for (const std::string& name : contains(names, "all") ? algorithm_names() : names) {
    notifiers.push_back({name, notifier{comm, parse_algorithm(name)}});
  }
  return notifiers;
}

std::string method_of(const collectives_settings& settings) {
  word_list options;
  if (settings.cold_bytes != 0) options.push_back(fmt::format("--cold {}", settings.cold_bytes));
  if (settings.barrier != "none") options.push_back("--barrier " + settings.barrier);
  return harness::joined(options, " ");
}

// What the final overview leaves out is printed at once: failures, skipped cases, and untimed verdicts.
bool is_news(const harness::case_results& one) {
  return std::ranges::any_of(one.results, [](const harness::result& each) { return !each.time; });
}

}  // namespace

int run(const collectives_settings& settings) {
  MPI_Comm comm = MPI_COMM_WORLD;
  const std::vector<benchmark> benchmarks = chosen_benchmarks(settings.benchmarks);
  const std::vector<std::string> types = chosen_types(settings.types);
  const std::vector<std::size_t> sizes = chosen_sizes(settings);
  require_known("operation", settings.operation, operation_names());
  std::vector<named_notifier> notifiers;
  harness::watched(comm, "the making of the notifiers", settings.output.timeout_seconds,
                   [&] { notifiers = chosen_notifiers(comm, names_in(settings.algorithms)); });

  recorder record{comm, "collectives", 0, settings.output, method_of(settings)};
  request job{.comm = comm,
              .rank = harness::rank_in(comm),
              .ranks = harness::size_of(comm),
              .cold_bytes = settings.cold_bytes,
              .memory_bytes = settings.memory_bytes,
              .operation = settings.operation,
              .where = record.results().where};
  std::vector<std::function<harness::case_results()>> measurements;
  for (const benchmark& one : benchmarks) {
    const bool typed = one.cases == benchmark::varies::by_size_and_type;
    for (const std::string& type : std::span{types}.first(typed ? types.size() : 1)) {
      for (const std::size_t size :
           one.cases == benchmark::varies::never ? std::vector<std::size_t>{0} : sizes) {
        job.type = type;
        job.bytes = size;
        job.name = fmt::format("{}, {}", one.name, harness::size_text(size));
        record.progress(job.name);
        measurements.emplace_back([&, job] {
          return harness::case_results{.pattern = one.name,
                                       .bytes = job.bytes,
                                       .results = run_case(one.make(job), job, notifiers, settings)};
        });
        const harness::case_results& done = record.add(measurements.back()());
        if (is_news(done)) record.print(harness::table(done));
      }
    }
  }

  record.judge([&](std::size_t index) { return measurements[index](); });
  for (const named_notifier& each : notifiers)
    record.print(harness::overview(record.results().cases, each.name));
  record.print(harness::overview(record.results().cases, floor_name));
  return record.finish();
}

}  // namespace herald::bench
