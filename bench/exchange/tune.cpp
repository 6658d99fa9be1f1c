// `herald tune` times the candidates on each class of calls, and makes a rule of each winner. A class is one
// pattern, or its part of a recording.

#include <herald/harness/harness.hpp>
#include <herald/harness/ratios.hpp>
#include <herald/tuning.hpp>

#include "exchange/settings.hpp"
#include "harness/text.hpp"
#include "harness/world.hpp"
#include "output/replace_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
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

bool covers(const tuning::rule& rule, std::size_t receivers, std::size_t bytes) {
  return receivers <= rule.receivers && bytes <= rule.bytes;
}

// Microseconds for all recorded calls, with the ends of their interval.
void add_calls(harness::timing& total, const harness::timing& each, std::uint64_t calls) {
  for (double harness::timing::* figure : {&harness::timing::median_us, &harness::timing::min_us,
                                           &harness::timing::low_us, &harness::timing::high_us}) {
    total.*figure += each.*figure * static_cast<double>(calls);
  }
}

class tuner {
 public:
  tuner(MPI_Comm comm, const tune_settings& settings, recorder& record)
      : comm_{comm},
        settings_{settings},
        record_{record},
        measured_{record.results().where.ranks, record.results().where.nodes} {
    plan_.seed = settings.seed;
    plan_.timing = settings.timing;
    plan_.timeout_seconds = settings.output.timeout_seconds;
    plan_.on_progress = [&record](const std::string& text) { record.progress(text); };
  }

  tuning for_patterns() {
    for (const density_class& density : densities) {
      for (const size_class& size : sizes) {
        plan_.patterns = {harness::parse_pattern(density.pattern)};
        plan_.calls = {{harness::api::payloadv, size.typical_bytes}};
        add_rule(candidates(density, size),
                 [&](const harness::contender_factory& make) { return make(comm_); });
      }
    }
    return measured_;
  }

  tuning for_recording(const harness::recording& whole) {
    for (const density_class& density : densities) {
      for (const size_class& size : sizes) {
        const std::vector<tuning::rule> rules = candidates(density, size);
        const std::optional part = whole.following([&](std::size_t receivers, std::size_t bytes) {
          const auto covers_call = [&](const tuning::rule& rule) { return covers(rule, receivers, bytes); };
          return covers_call(rules[0]) && std::ranges::none_of(measured_.rules, covers_call);
        });
        if (!part) continue;
        plan_.patterns = {part->as_pattern()};
        plan_.patterns[0].name += fmt::format(" (rule {})", measured_.rules.size() + 1);
        plan_.patterns[0].arguments.clear();
        add_rule(rules, [&](const harness::contender_factory& make) { return part->contender_for(make); });
      }
    }
    if (record_.results().cases.empty()) {
      throw error{
          "tuning rules hold for one number of ranks, and the recording has no call on all of its ranks"};
    }
    if (speed_over(tuned_, untuned_).verdict != harness::standing::faster) measured_.rules.clear();
    return measured_;
  }

  std::string advice() const {
    const std::string line =
        "  export HERALD_TUNING=" + harness::shell_word(std::filesystem::absolute(settings_.file)) + '\n';
    if (settings_.replay.empty()) return "advice: use the rules above\n" + line;
    const std::string speed = speed_over(tuned_, untuned_).text();
    if (measured_.rules.empty()) {
      return fmt::format(
          "advice: use auto as it is; the best rules would save no time for certain, so the file has none\n"
          "  their speed over auto's own choice: {}\n{}",
          speed, line);
    }
    return fmt::format(
        "advice: use the rules above\n  speed over auto's own choice: {}; they would save {} of {}\n{}",
        speed, harness::time_text(untuned_.median_us - tuned_.median_us),
        harness::time_text(untuned_.median_us), line);
  }

 private:
  // The contenders are the rules in their order, and then auto.
  template <class Enter>
  void add_rule(std::span<const tuning::rule> rules, const Enter& enter) {
    std::vector<harness::herald_setup> setups;
    for (const tuning::rule& rule : rules)
      setups.push_back({.choice = parse_algorithm(rule.algorithm), .inline_bytes = {rule.inline_bytes}});
    setups.emplace_back();
    harness::contenders all;
    for (const harness::herald_setup& setup : setups)
      all.push_back(enter([&](MPI_Comm on) { return harness::herald_contender(on, setup); }));

    harness::case_results one = harness::run(comm_, all, plan_).front();
    for (std::size_t i = 0; i < rules.size(); ++i)
      one.results[i].algorithm += fmt::format(", inline {}", rules[i].inline_bytes);
    record_.add(one);
    if (settings_.tables || !harness::all_ok({&one, 1})) record_.print(table(one));

    const harness::result untuned = one.results.back();
    one.results.pop_back();
    const harness::result* winner = fastest(one, untuned.api, false);
    if (winner == nullptr || !untuned.time) return;
    measured_.rules.push_back(rules[winner - one.results.data()]);
    record_.print(fmt::format("{}: {}; speed over auto's own choice {}\n", case_name(one, untuned.api),
                              winner->algorithm, speed_over(*winner->time, *untuned.time).text()));
    if (!one.replay) return;
    add_calls(tuned_, *winner->time, one.replay->rounds);
    add_calls(untuned_, *untuned.time, one.replay->rounds);
  }

  MPI_Comm comm_;
  const tune_settings& settings_;
  recorder& record_;
  harness::plan plan_ = harness::compare_plan();
  tuning measured_;
  harness::timing tuned_;
  harness::timing untuned_;
};

}  // namespace

int run(const tune_settings& settings) {
  MPI_Comm comm = MPI_COMM_WORLD;
  harness::on_root(comm, [&] { require_writable(settings.file); });
  std::optional<harness::recording> recorded;
  if (!settings.replay.empty()) {
    if (!harness::recording::is_at(comm, settings.replay)) {
      throw error{fmt::format("{} is not a folder that HERALD_RECORD wrote", settings.replay)};
    }
    recorded.emplace(comm, settings.replay, false);
  }
  output_settings output = settings.output;
  output.inputs = {settings.file};
  recorder record{comm, "tune", settings.seed, output};
  if (recorded) record.print(fmt::format("{}: {}\n\n", settings.replay, recorded->as_pattern().read_as));

  tuner tuning_run{comm, settings, record};
  const tuning measured = recorded ? tuning_run.for_recording(*recorded) : tuning_run.for_patterns();
  const int status = record.finish();
  if (status != success) return status;
  harness::on_root(comm, [&] { replace_file(settings.file, to_string(measured)); });
  record.print(
      fmt::format("\nWritten to {}:\n{}\n{}", settings.file, to_string(measured), tuning_run.advice()));
  return success;
}

}  // namespace herald::bench
