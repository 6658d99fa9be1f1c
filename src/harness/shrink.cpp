// Delta debugging: drop rounds, then ever shorter runs of messages, then bytes, and keep each cut after which
// the contender still fails. All ranks hold the whole case and hear every verdict, so they cut alike.

#include "harness/shrink.hpp"

#include <algorithm>

namespace herald::harness {
namespace {

saved_case spell_out(MPI_Comm comm, const workload& work) {
  std::vector<envelope> own;
  for (const round& one : work.rounds) append_envelopes(own, one.sent, rank_in(comm), one.number);
  std::vector<envelope> all = gather(comm, own);
  all.resize(reduced(comm, static_cast<std::int64_t>(all.size()), MPI_MAX));
  MPI_Bcast(all.data(), static_cast<int>(all.size() * sizeof(envelope)), MPI_BYTE, 0, comm);
  return {size_of(comm), work.calls.asked, work.rounds.front().number, work.rounds.size(), std::move(all)};
}

class shrinker {
 public:
  shrinker(referee& judge, contender& player, std::uint64_t seed)
      : judge_{judge}, player_{player}, seed_{seed} {}

  std::optional<saved_case> shrink(const saved_case& whole) {
    if (!keep_if_failing(whole)) return std::nullopt;
    while (best_.rounds > 1 && (keep_rounds(0, best_.rounds / 2) || keep_rounds(0, best_.rounds - 1) ||
                                keep_rounds(1, best_.rounds - 1))) {
    }
    drop_messages();
    shorten_messages();
    return best_;
  }

 private:
  bool keep_if_failing(const saved_case& candidate) {
    if (on_any_rank(judge_.comm(), MPI_Wtime() > deadline_)) return false;
    const pattern shape = as_pattern(candidate, "shrunk");
    const workload work = source{judge_.comm(), shape, candidate.asked, seed_}.generate(candidate.first_round,
                                                                                        candidate.rounds);
    // A race need not show every time.
    for (int attempt = 0; attempt < 3; ++attempt) {
      if (judge_.verify(player_, work).empty()) continue;
      best_ = candidate;
      return true;
    }
    return false;
  }

  bool keep_rounds(std::uint64_t skipped, std::uint64_t count) {
    saved_case candidate = best_;
    candidate.first_round += skipped;
    candidate.rounds = count;
    std::erase_if(candidate.envelopes,
                  [&](const envelope& each) { return each.round - candidate.first_round >= count; });
    return keep_if_failing(candidate);
  }

  void drop_messages() {
    for (std::size_t run = best_.envelopes.size(); run > 0; run /= 2) {
      for (std::size_t start = 0; start < best_.envelopes.size() && has_trials();) {
        saved_case candidate = best_;
        const auto first = candidate.envelopes.begin() + start;
        candidate.envelopes.erase(first, first + std::min(run, candidate.envelopes.size() - start));
        if (!keep_if_failing(candidate)) start += run;
      }
    }
  }

  void shorten_messages() {
    if (best_.asked.kind == api::payload) {
      for (saved_case candidate = best_; candidate.asked.bytes > 1;) {
        candidate.asked.bytes /= 2;
        for (envelope& each : candidate.envelopes) each.bytes = candidate.asked.bytes;
        if (!keep_if_failing(candidate)) break;
      }
      return;
    }
    for (std::size_t i = 0; i < best_.envelopes.size() && has_trials(); ++i) {
      for (saved_case candidate = best_; candidate.envelopes[i].bytes > 0;) {
        candidate.envelopes[i].bytes /= 2;
        if (!keep_if_failing(candidate)) break;
      }
    }
  }

  bool has_trials() { return ++trials_ <= 500; }

  referee& judge_;
  contender& player_;
  std::uint64_t seed_;
  saved_case best_;
  int trials_ = 0;
  double deadline_ = MPI_Wtime() + 10;
};

}  // namespace

std::optional<saved_case> shrink(referee& judge, contender& player, const workload& failing) {
  return shrinker{judge, player, failing.seed}.shrink(spell_out(judge.comm(), failing));
}

}  // namespace herald::harness
