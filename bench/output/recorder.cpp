#include "output/recorder.hpp"

#include <herald/error.hpp>

#include <herald/harness/ratios.hpp>
#include "harness/world.hpp"
#include "output/formats.hpp"
#include "output/replace_file.hpp"

#include <fmt/core.h>

#include <cstdio>

namespace herald::bench {
namespace {

std::string verdict(const run_results& run) {
  std::string failures;
  int ran = 0;
  int failed = 0;
  for (const harness::case_results& one : run.cases) {
    for (const harness::result& each : one.results) {
      ran += each.skipped.empty() ? 1 : 0;
      if (each.ok()) continue;
      ++failed;
      failures += fmt::format("FAILED {} on {}\n", each.algorithm, case_name(one, each.api));
    }
  }
  if (failed == 0) return fmt::format("ok: all {} results are right\n", ran);
  return failures + fmt::format("{} of {} results failed\n", failed, ran);
}

}  // namespace

std::string baseline::key(const harness::case_results& one, const harness::result& each) {
  return fmt::format("{} on {}", each.algorithm, case_name(one, each.api));
}

recorder::recorder(MPI_Comm comm, std::string command, std::uint64_t seed, output_settings settings)
    : comm_{comm},
      is_root_{harness::rank_in(comm) == 0},
      settings_{std::move(settings)},
      run_{std::move(command), harness::describe_machine(comm), seed} {
  harness::on_root(comm_, [&] {
    std::vector<std::string> taken = settings_.inputs;
    for (const std::string& path : {settings_.json, settings_.csv, settings_.junit}) {
      if (path.empty()) continue;
      require_writable(path, taken);
      taken.push_back(path);
    }
    if (settings_.baseline.empty()) return;
    baseline_ = read_baseline(settings_.baseline);
    if (baseline_.ranks != run_.where.ranks) {
      throw error{fmt::format("the baseline {} was measured on {} ranks, and this run has {}",
                              settings_.baseline, baseline_.ranks, run_.where.ranks)};
    }
  });
  print(fmt::format("{}, seed {}\n\n", to_string(run_.where), seed));
}

void recorder::print(const std::string& text) const {
  if (!is_root_) return;
  terminal_.clear();
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

void recorder::progress(const std::string& text) const {
  if (is_root_) terminal_.show(text);
}

const harness::case_results& recorder::add(harness::case_results one) {
  for (harness::result& each : one.results) {
    const auto earlier = baseline_.median_us.find(baseline::key(one, each));
    if (each.peer || !each.time || earlier == baseline_.median_us.end()) continue;
    ++compared_;
    if (each.ok() && each.time->median_us > earlier->second * (1 + settings_.margin_percent / 100)) {
      each.failure = fmt::format("took {:.3f} us, more than {:g}% above the baseline's {:.3f} us",
                                 each.time->median_us, settings_.margin_percent, earlier->second);
    }
  }
  return run_.cases.emplace_back(std::move(one));
}

int recorder::finish() const {
  const bool failed = harness::on_any_rank(comm_, !all_ok(run_.cases));
  harness::on_root(comm_, [&] {
    const bool baseline_unused = !settings_.baseline.empty() && compared_ == 0;
    const auto write = [&](const std::string& path, std::string (*format)(const run_results&)) {
      if (path.empty()) return;
      const std::string copy = failed || baseline_unused ? keep_copy(path) : "";
      if (!copy.empty()) print(fmt::format("the earlier {} is kept as {}\n", path, copy));
      replace_file(path, format(run_));
    };
    write(settings_.json, to_json);
    write(settings_.csv, to_csv);
    write(settings_.junit, to_junit);
    print(verdict(run_));
    if (baseline_unused && !failed) {
      throw error{fmt::format("the baseline {} has none of this run's cases", settings_.baseline)};
    }
  });
  return failed ? mismatch : success;
}

}  // namespace herald::bench
