#include "output/recorder.hpp"

#include <herald/error.hpp>

#include <herald/harness/ratios.hpp>
#include "harness/world.hpp"
#include "output/formats.hpp"
#include "output/replace_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

namespace herald::bench {
namespace {

std::string verdict(const run_results& run) {
  std::string failures;
  for (const harness::case_results& one : run.cases) {
    for (const harness::result& each : one.results) {
      if (each.ok()) continue;
      // A wrong result was shown in full when it was found, and was never timed.
      failures += fmt::format("FAILED {} on {}{}\n", each.algorithm, case_name(one, each.api),
                              each.time ? ": " + each.failure : "");
    }
  }
  const auto [ran, failed, skipped] = run.count();
  if (failed == 0) return fmt::format("ok: all {} results are right\n", ran);
  return failures + fmt::format("{} of {} results failed\n", failed, ran);
}

}  // namespace

recorder::recorder(MPI_Comm comm, std::string command, std::uint64_t seed, output_settings settings,
                   std::string method, std::string peer_versions)
    : comm_{comm},
      is_root_{harness::rank_in(comm) == 0},
      settings_{std::move(settings)},
      run_{std::move(command), harness::describe_machine(comm), seed, std::move(method)} {
  run_.where.peer_versions = std::move(peer_versions);
  harness::on_root(comm_, [&] {
    std::vector<std::string> taken = settings_.inputs;
    const auto claim = [&](const std::string& path) {
      if (!path.empty()) require_writable(path, taken);
      taken.push_back(path);
    };
    claim(settings_.json);  // It alone may replace the baseline, as the next one.
    taken.push_back(settings_.baseline);
    claim(settings_.csv);
    claim(settings_.junit);
    if (!settings_.baseline.empty()) baseline_.emplace(settings_.baseline, settings_.margin_percent, run_);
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
  return run_.cases.emplace_back(std::move(one));
}

void recorder::judge(const measurement& again) {
  constexpr int further_measurements = 4;
  judge(again, further_measurements);
}

void recorder::judge(const measurement& again, int attempts) {
  if (settings_.baseline.empty()) return;
  const std::size_t first = std::exchange(judged_cases_, run_.cases.size());
  std::vector<std::vector<harness::result*>> suspects(run_.cases.size());  // On rank 0.
  for (std::size_t i = first; i < run_.cases.size() && is_root_; ++i) {
    for (harness::result& each : run_.cases[i].results) {
      if (!each.ok()) continue;
      each.failure = baseline_->slowdown(run_.cases[i], each);
      if (!each.ok()) suspects[i].push_back(&each);
    }
  }
  for (int attempt = 0; attempt < attempts && !harness::simulated; ++attempt) {
    if (!harness::on_any_rank(comm_,
                              std::ranges::any_of(suspects, [](const auto& some) { return !some.empty(); })))
      return;
    // Whatever disturbed the machine may pass.
    std::this_thread::sleep_for(std::chrono::milliseconds{400});
    for (std::size_t i = first; i < run_.cases.size(); ++i) {
      if (!harness::on_any_rank(comm_, !suspects[i].empty())) continue;
      progress("measuring again: " + run_.cases[i].pattern);
      const harness::case_results later = again(i);
      std::erase_if(suspects[i], [&](harness::result* suspect) {
        const harness::result* now = find_result(later.results, suspect->api, suspect->algorithm);
        if (now != nullptr) suspect->failure = now->ok() ? baseline_->slowdown(later, *now) : now->failure;
        return suspect->ok();
      });
    }
  }
}

int recorder::finish() {
  judge({}, 0);
  if (run_.count().ran == 0) throw error{"nothing was checked: no contender could run these cases"};
  const bool failed = harness::on_any_rank(comm_, !all_ok(run_.cases));
  harness::on_root(comm_, [&] {
    const bool baseline_unused = baseline_ && !baseline_->has_judged();
    const auto write = [&](const std::string& path, std::string (*format)(const run_results&)) {
      if (path.empty()) return;
      const std::string copy = failed || baseline_unused ? keep_copy(path) : "";
      if (!copy.empty()) print(fmt::format("the earlier {} is kept as {}\n", path, copy));
      replace_file(path, format(run_));
    };
    write(settings_.json, to_json);
    write(settings_.csv, to_csv);
    write(settings_.junit, to_junit);
    if (baseline_ && baseline_->lacked_references()) {
      print(fmt::format(
          "note: {} holds no reference times, so plain times were compared; write it anew with --json\n",
          settings_.baseline));
    }
    print(verdict(run_));
    if (baseline_unused && !failed) {
      throw error{fmt::format("the baseline {} has none of this run's cases", settings_.baseline)};
    }
  });
  return failed ? mismatch : success;
}

}  // namespace herald::bench
