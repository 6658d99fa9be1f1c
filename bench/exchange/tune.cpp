// `herald tune` times the candidates on one pattern of each class, and makes a rule of each winner.

#include <herald/harness/harness.hpp>
#include <herald/tuning.hpp>

#include "exchange/settings.hpp"
#include "harness/world.hpp"
#include "output/replace_file.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>

namespace herald::bench {
namespace {

constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

struct density_class {
  std::size_t most_receivers;
  const char* pattern;
};

struct size_class {
  std::size_t most_bytes;
  std::size_t typical_bytes;
  std::size_t inline_bytes;  // Tried against 0.
};

// Narrow classes come first, because "auto" takes the first rule that covers a call.
constexpr std::array densities{density_class{16, "random:6"}, density_class{unbounded, "dense"}};
constexpr std::array sizes{size_class{256, 64, 256}, size_class{8 << 10, 2 << 10, 8 << 10},
                           size_class{unbounded, 32 << 10, 64 << 10}};

std::vector<tuning::rule> candidates(const density_class& density, const size_class& size) {
  std::vector<tuning::rule> rules;
  for (const std::string& name : algorithm_names()) {
    if (!tuning::may_choose(name) || name == "allgather")
      continue;  // The plain reference would only cost time.
    for (const std::size_t inline_bytes : {std::size_t{0}, size.inline_bytes}) {
      rules.push_back({density.most_receivers, size.most_bytes, name, inline_bytes});
    }
  }
  return rules;
}

// The results are in the order of the rules.
harness::case_results time_rules(MPI_Comm comm, std::span<const tuning::rule> rules,
                                 const harness::plan& chosen) {
  harness::contenders all;
  for (const tuning::rule& rule : rules) {
    all.push_back(harness::herald_contender(
        comm, {.choice = parse_algorithm(rule.algorithm), .inline_bytes = {rule.inline_bytes}}));
  }
  harness::case_results one = harness::run(comm, all, chosen).front();
  for (std::size_t i = 0; i < rules.size(); ++i) {
    one.results[i].algorithm += fmt::format(", inline {}", rules[i].inline_bytes);
  }
  return one;
}

}  // namespace

int run(const tune_settings& settings) {
  MPI_Comm comm = MPI_COMM_WORLD;
  harness::on_root(comm, [&] { require_writable(settings.file); });
  output_settings output = settings.output;
  output.inputs = {settings.file};
  recorder record{comm, "tune", settings.seed, output};
  harness::plan chosen = harness::compare_plan();
  chosen.seed = settings.seed;
  chosen.timing = settings.timing;
  chosen.timeout_seconds = output.timeout_seconds;
  chosen.on_progress = [&](const std::string& text) { record.progress(text); };

  tuning measured{record.results().where.ranks, record.results().where.nodes};
  for (const density_class& density : densities) {
    for (const size_class& size : sizes) {
      chosen.patterns = {harness::parse_pattern(density.pattern)};
      chosen.calls = {{harness::api::payloadv, size.typical_bytes}};
      const std::vector<tuning::rule> rules = candidates(density, size);
      const harness::case_results& one = record.add(time_rules(comm, rules, chosen));
      record.print(table(one));
      const harness::result* winner = fastest(one, "payloadv", false);
      if (winner != nullptr) measured.rules.push_back(rules[winner - one.results.data()]);
    }
  }

  const int status = record.finish();
  if (status != success) return status;
  harness::on_root(comm, [&] { replace_file(settings.file, to_string(measured)); });
  record.print(fmt::format("\n{}\nWritten to {}: name that file in HERALD_TUNING.\n", to_string(measured),
                           settings.file));
  return success;
}

}  // namespace herald::bench
