#include <herald/harness/run.hpp>

#include <herald/harness/ratios.hpp>
#include "harness/referee.hpp"
#include "harness/reproduce.hpp"
#include "harness/shrink.hpp"
#include "harness/time_calls.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace herald::harness {
namespace {

// The calls of each case of one pattern.
std::vector<std::vector<call>> cases_of(const pattern& shape, const plan& chosen) {
  std::vector<std::vector<call>> cases;
  if (shape.own_calls.empty()) {
    for (const call& asked : chosen.calls)
      cases.push_back({{asked.kind, asked.kind == api::notify ? 0 : asked.bytes}});
    return cases;
  }
  std::vector<call> wanted = shape.own_calls;
  std::erase_if(wanted, [&](const call& own) {
    return !shape.outline_of && std::ranges::count(chosen.calls, own.kind, &call::kind) == 0;
  });
  if (!wanted.empty()) cases.push_back(wanted);
  return cases;
}

std::string api_name(const pattern& shape, const call& asked) {
  return shape.outline_of ? "recorded calls" : to_string(asked.kind);
}

// The same on every rank, since the outlines are.
std::string refusal_of(const contender& player, const workload& work) {
  for (const round& one : work.rounds) {
    if (std::string reason = player.refusal(one.calls); !reason.empty()) return reason;
  }
  return {};
}

// Timed calls write their own data, so the whole of a long replay fits in memory.
void keep_without_contents(std::span<const round> rounds, workload& kept) {
  for (const round& one : rounds) {
    kept.rounds.push_back({one.number,
                           {one.sent.ranks, one.sent.offsets},
                           {one.expected.ranks, one.expected.offsets},
                           one.calls});
  }
}

double memory_of_job(MPI_Comm comm, const machine& where) {
  const int hosts = where.label == "virtual cluster" || simulated ? 1 : where.nodes;
  const auto own = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return hosts * reduced(comm, own, MPI_MIN);
}

class runner {
 public:
  runner(MPI_Comm comm, const contenders& all, const plan& chosen)
      : all_{all},
        plan_{chosen},
        judge_{comm, chosen.delay_us, chosen.timeout_seconds},
        ranks_{size_of(comm)},
        where_{describe_machine(judge_.comm())},
        memory_{memory_of_job(judge_.comm(), where_)} {}

  std::vector<case_results> run() {
    for (const pattern& shape : plan_.patterns) {
      for (const std::vector<call>& calls : cases_of(shape, plan_))
        total_calls_ += static_cast<int>(calls.size());
    }
    std::vector<case_results> cases;
    for (const pattern& shape : plan_.patterns) {
      for (const std::vector<call>& calls : cases_of(shape, plan_)) {
        cases.push_back(run_case(shape, calls));
        judge_.guard().begin("the report");
        if (plan_.on_case) plan_.on_case(cases.back());
      }
    }
    return cases;
  }

 private:
  // One call of one case, as it proceeds.
  struct contest {
    source from;
    std::string name;
    std::vector<result> results;
    std::uint64_t rounds = 0;  // Played or in play.
    std::vector<result> references;
  };

  case_results run_case(const pattern& shape, const std::vector<call>& calls) {
    const call& fullest = shape.own_calls.empty() ? calls.back() : shape.own_calls.back();
    case_results one = source{judge_.comm(), shape, fullest, plan_.seed}.describe();
    for (const call& asked : calls) {
      ++begun_calls_;
      const std::string kind = api_name(shape, asked);
      contest current{{judge_.comm(), shape, asked, plan_.seed}, case_name(one, kind)};
      for (const auto& player : all_) current.results.push_back({player->id().name, kind, player->id().peer});
      hold(current);
      for (std::size_t i = 0; i < all_.size(); ++i) {
        current.results[i].description = all_[i]->description();
        current.results[i].inline_bytes = all_[i]->inline_bytes();
      }
      for (const result& reference : current.references) one.references.emplace_back(reference).api = kind;
      one.results.insert(one.results.end(), current.results.begin(), current.results.end());
    }
    return one;
  }

  void hold(contest& current) {
    const std::uint64_t first_round = current.from.shape.first_round;
    const std::uint64_t own_rounds = current.from.shape.rounds;
    const auto bytes = static_cast<double>(current.from.most_bytes());
    // Two rounds of input and answer, the timed input, the result, and room for a contender's own copies.
    if (const double needed = 8 * bytes; needed > memory_) {
      const std::string reason = fmt::format("needs {:.0f} GB of memory", needed / 1e9);
      for (result& each : current.results) each.skipped = reason;
      return;
    }
    // Rounds are made in lots that hold a few MiB a rank.
    const auto lot = static_cast<std::uint64_t>(std::clamp(4e6 * ranks_ / (bytes + 1), 2.0, 120.0));
    const std::uint64_t wanted =
        plan_.timing && own_rounds != 0
            ? own_rounds
            : std::max<std::uint64_t>(
                  {plan_.timing ? std::min(plan_.rounds, lot) : plan_.rounds, own_rounds, 1});
    const double soak_end = start_ + plan_.soak_seconds * begun_calls_ / total_calls_;

    workload timed;
    while (current.rounds < wanted || on_any_rank(judge_.comm(), MPI_Wtime() < soak_end)) {
      const std::uint64_t count = std::min(lot, current.rounds < wanted ? wanted - current.rounds : wanted);
      judge_.guard().begin("the oracle for " + current.name);
      const workload work = current.from.generate(first_round + current.rounds, count);
      current.rounds += count;
      verify_all(current, work);
      if (plan_.timing && current.rounds <= wanted) keep_without_contents(work.rounds, timed);
    }
    if (plan_.timing) time_all(current, timed);
  }

  static bool in_play(const result& each) { return each.ok() && each.skipped.empty(); }

  void verify_all(contest& current, const workload& work) {
    for (std::size_t i = 0; i < all_.size(); ++i) {
      contender& player = *all_[i];
      result& outcome = current.results[i];
      if (in_play(outcome)) outcome.skipped = refusal_of(player, work);
      if (!in_play(outcome)) continue;
      announce(current, player, "checking");
      outcome.failure = judge_.verify(player, work);
      if (outcome.ok()) continue;
      outcome.failure += "\n    " + how_to_reproduce(current, player);
      // A saved case holds one kind of call.
      if (!plan_.save_directory.empty() && !current.from.shape.outline_of && shrunk_.insert(&player).second) {
        judge_.guard().begin(fmt::format("{} on a part of {}", player.id().name, current.name),
                             "it had already failed: " + outcome.failure);
        outcome.failure += "\n    " + shrink_and_save(player, work);
      }
    }
  }

  void time_all(contest& current, const workload& work) {
    std::vector<entrant> entrants;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (in_play(current.results[i])) entrants.push_back({all_[i].get(), &current.results[i]});
    }
    if (entrants.empty()) return;
    timing_plan timing = *plan_.timing;
    // Whole cycles, so that batches of any length meet the same mix of rounds, and a replay is played in
    // full.
    const std::size_t cycle = timing.least_calls = work.rounds.size();
    if (current.from.shape.rounds != 0) timing.calls = (timing.calls + cycle - 1) / cycle * cycle;
    current.references = time_calls(judge_, entrants, work, suited_to(where_, timing), where_,
                                    [&](const contender& player) { announce(current, player, "timing"); });
    for (const auto [player, outcome] : entrants) {
      if (!outcome->ok()) outcome->failure += "\n    " + how_to_reproduce(current, *player);
    }
  }

  void announce(const contest& current, const contender& player, std::string_view doing) {
    const std::string activity = fmt::format("{} on {}", player.id().name, current.name);
    judge_.guard().begin(activity, how_to_reproduce(current, player));
    if (plan_.on_progress) {
      plan_.on_progress(fmt::format("[{}/{}] {} {}", begun_calls_, total_calls_, doing, activity));
    }
  }

  bool has_command(const contender& player) const {
    return !plan_.program.empty() && !player.id().arguments.empty();
  }

  std::string how_to_reproduce(const contest& current, const contender& player) const {
    const auto& [comm, shape, asked, seed] = current.from;
    if (!has_command(player) || shape.arguments.empty()) {
      return fmt::format("reproduce with {} ranks, seed {}, {} rounds and delays of up to {} us", ranks_,
                         seed, current.rounds, plan_.delay_us);
    }
    std::string selection = fmt::format("{} {}", shape.arguments, player.id().arguments);
    if (!shape.outline_of) selection += " --call " + to_string(asked.kind);
    if (shape.own_calls.empty() && asked.bytes != 0) selection += fmt::format(" --size {}", asked.bytes);
    return "reproduce: " + check_command(plan_, ranks_, selection, current.rounds);
  }

  std::string shrink_and_save(contender& player, const workload& work) {
    const std::optional<saved_case> small = shrink(judge_, player, work);
    if (!small) return "not shrunk: the fault did not come back";
    std::string path;
    try {
      path = save(judge_.comm(), *small, plan_.save_directory);
    } catch (const error& cause) {
      return fmt::format("shrunk, but not saved: {}", cause.what());
    }
    const std::string replay =
        has_command(player)
            ? check_command(plan_, ranks_,
                            fmt::format("--replay {} {}", shell_word(path), player.id().arguments),
                            small->rounds)
            : "harness::read_saved_case on " + path;
    return fmt::format("shrunk to {} message(s) in {} round(s); replay: {}", small->envelopes.size(),
                       small->rounds, replay);
  }

  const contenders& all_;
  const plan& plan_;
  referee judge_;
  int ranks_;
  machine where_;
  double memory_;
  double start_ = MPI_Wtime();
  int total_calls_ = 0;
  int begun_calls_ = 0;
  std::set<const contender*> shrunk_;
};

}  // namespace

plan check_plan() {
  plan made{.calls = {{api::notify},
                      {api::payload, 12},
                      {api::payload, 1500},
                      {api::payloadv, 20},
                      {api::payloadv, 3000},
                      {api::payloadv, 50'000}},
            .delay_us = 100};
  for (const std::string& name : pattern_names()) made.patterns.push_back(parse_pattern(name));
  return made;
}

plan compare_plan() {
  constexpr std::size_t kibibyte = 1024;
  return {.patterns = {parse_pattern("random"), parse_pattern("front")},
          .calls = {{api::notify},
                    {api::payload, 8},
                    {api::payload, 128},
                    {api::payload, kibibyte},
                    {api::payloadv, 100},
                    {api::payloadv, 2 * kibibyte},
                    {api::payloadv, 16 * kibibyte},
                    {api::payloadv, 256 * kibibyte}},
          .rounds = 8,
          // The checked rounds have warmed everything up.
          .timing = timing_plan{.warmup_calls = 0, .most_repetitions = 21}};
}

std::vector<case_results> run(MPI_Comm comm, const contenders& all, const plan& chosen) {
  return runner{comm, all, chosen}.run();
}

}  // namespace herald::harness
