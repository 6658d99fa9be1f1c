#include <herald/harness/run.hpp>

#include "harness/random.hpp"
#include "harness/referee.hpp"
#include "harness/reproduce.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

namespace herald::harness {
namespace {

// One communicator, with every setup on it.
struct lane {
  lane(MPI_Comm parent, const char* title, int colour, int key, std::span<const herald_setup> setups)
      : name{title}, comm{parent, colour, key}, oracle_comm{parent, colour, key} {
    for (const herald_setup& setup : setups) players.push_back(herald_contender(comm, setup));
  }

  const char* name;
  owned_comm comm;
  owned_comm oracle_comm;
  contenders players;
  std::vector<workload> work;  // One for each call of the plan.
};

constexpr std::uint64_t lot = 13;                      // Enough for every variant of a thorough setup.
constexpr std::size_t largest_interleaved = 64 << 10;  // All lanes and calls are held at once.

// Plays one lot of rounds, and notes each setup's first fault on this rank.
void play_lot(referee& judge, std::deque<lane>& lanes, const plan& chosen, std::uint64_t first_round,
              const std::string& advice, std::vector<std::string>& faults) {
  const pattern shape = parse_pattern("ragged");
  for (lane& each : lanes) {
    each.work.clear();
    for (call asked : chosen.calls) {
      asked.bytes = asked.kind == api::notify ? 0 : std::min(asked.bytes, largest_interleaved);
      each.work.push_back(source{each.oracle_comm, shape, asked, chosen.seed}.generate(first_round, lot));
    }
  }
  random_stream random{for_interleaving, chosen.seed, first_round};
  for (std::size_t step = 0; step < lot * lanes.size() * faults.size(); ++step) {
    lane& where = lanes[random.below(lanes.size())];
    const std::size_t who = random.below(faults.size());
    const workload& work = where.work[random.below(where.work.size())];
    contender& player = *where.players[who];
    judge.guard().begin(fmt::format("{}, interleaved, on {}", player.id().name, where.name), advice);
    const std::string fault = judge.play(player, work, work.rounds[random.below(lot)]);
    if (faults[who].empty() && !fault.empty()) {
      faults[who] = fmt::format("on {}, {}\n    {}", where.name, fault, advice);
    }
  }
}

}  // namespace

case_results run_interleaved(MPI_Comm comm, std::span<const herald_setup> setups, const plan& chosen,
                             const std::string& arguments) {
  case_results one{"interleaved"};
  if (setups.empty() || chosen.calls.empty()) return one;
  referee judge{comm, chosen.delay_us, chosen.timeout_seconds};
  const int rank = rank_in(comm);
  std::deque<lane> lanes;
  lanes.emplace_back(comm, "all ranks", 0, rank, setups);
  lanes.emplace_back(comm, "all ranks in reverse", 0, size_of(comm) - rank, setups);
  lanes.emplace_back(comm, "every other rank", rank % 2, rank, setups);

  std::vector<std::string> faults(setups.size());
  const double soak_end = MPI_Wtime() + chosen.soak_seconds;
  for (std::uint64_t rounds = 0; rounds < chosen.rounds || on_any_rank(judge.comm(), MPI_Wtime() < soak_end);
       rounds += lot) {
    if (chosen.on_progress) chosen.on_progress(fmt::format("checking interleaved calls, round {}", rounds));
    const std::string advice =
        chosen.program.empty()
            ? fmt::format("reproduce with seed {} and {} rounds", chosen.seed, rounds + lot)
            : "reproduce: " + check_command(chosen, size_of(comm), arguments, rounds + lot);
    play_lot(judge, lanes, chosen, rounds, advice, faults);
  }
  for (std::size_t i = 0; i < setups.size(); ++i) {
    const contender& player = *lanes.front().players[i];
    one.results.push_back(
        {player.id().name, "mixed", false, player.description(), first_text(judge.comm(), faults[i])});
  }
  return one;
}

}  // namespace herald::harness
