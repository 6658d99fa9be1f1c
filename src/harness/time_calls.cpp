// The timed loop is the same for every contender: write the data, call, read what arrived. A call can take
// a tenth of a microsecond, so the loop holds nothing else.

#include "harness/time_calls.hpp"

#include "harness/references.hpp"

#include <algorithm>
#include <cstring>

namespace herald::harness {
namespace {

// Independent lanes, which the compiler turns into vector additions.
std::uint64_t sum_of(std::span<const std::byte> data) {
  using word = std::uint64_t;
  using lanes = word __attribute__((vector_size(16)));
  const auto take = [&]<class T>(T value) {
    std::memcpy(&value, data.data(), sizeof value);
    data = data.subspan(sizeof value);
    return value;
  };
  lanes even{};
  lanes odd{};
  while (data.size() >= 4 * sizeof(lanes)) {
    even += take(lanes{}) + take(lanes{});
    odd += take(lanes{}) + take(lanes{});
  }
  even += odd;
  word sum = even[0] + even[1];
  while (data.size() >= sizeof(word)) sum += take(word{});
  for (const std::byte rest : data) sum += static_cast<word>(rest);
  return sum;
}

void compute_for(double seconds) {
  for (const double start = MPI_Wtime(); MPI_Wtime() - start < seconds;) {
  }
}

class timed_loop {
 public:
  timed_loop(const workload& work, referee& judge, double late_seconds, bool is_late)
      : out_{judge.result()},
        guard_{judge.guard()},
        late_seconds_{is_late ? late_seconds : 0},
        lateness_{late_seconds} {
    std::size_t most_bytes = 0;
    for (const round& one : work.rounds) most_bytes = std::max(most_bytes, one.sent.offsets.back());
    values_.resize(most_bytes);
    for (const round& one : work.rounds) {
      step& next = steps_.emplace_back(step{one.as_request(), one.expected.ranks.size()});
      next.in.values = std::span{values_}.first(one.sent.offsets.back());
    }
  }

  /// Returns the seconds that the calls took. Each miscounted call adds to `miscounts`.
  double run(contender& player, std::size_t calls, std::size_t& miscounts) {
    // Ranks leave a barrier unevenly and with cold caches: one untimed call lets them fall into step.
    guard_.enter_timed_calls(lateness_ * rounds_between_reports);
    player.expect(calls + 1);
    player.exchange(steps_.back().in, out_);

    const step* next = steps_.data();
    std::uint64_t sum = 0;
    std::size_t wrong = 0;
    const double start = MPI_Wtime();
    for (std::size_t call = 0; call < calls; ++call) {
      const request& in = next->in;
      if (late_seconds_ > 0) compute_for(late_seconds_);
      if (!in.values.empty()) std::memset(values_.data(), static_cast<int>(call), in.values.size());
      player.exchange(in, out_);
      const bool has_payload = in.asked.kind != api::notify;
      const std::span<const int> senders = has_payload ? out_.messages.senders() : out_.senders;
      for (const int sender : senders) sum += sender;
      if (has_payload) sum += sum_of(out_.messages.values());
      wrong += senders.size() != next->arrivals ? 1 : 0;
      if (++next == steps_.data() + steps_.size()) next = steps_.data();
      if (call % rounds_between_reports == 0) guard_.enter_timed_calls(lateness_ * rounds_between_reports);
    }
    const double seconds = MPI_Wtime() - start;
    guard_.leave_calls();
    sink_ = sum;
    miscounts += wrong;
    return seconds;
  }

 private:
  static constexpr std::size_t rounds_between_reports = 8;  // To the watchdog.

  struct step {
    request in;
    std::size_t arrivals;
  };

  response& out_;
  watchdog& guard_;
  double late_seconds_;
  double lateness_;
  std::vector<std::byte> values_;
  std::vector<step> steps_;
  volatile std::uint64_t sink_ = 0;  // Keeps the reads from being optimised away.
};

traffic busiest_rank(MPI_Comm comm, const counters& before, const counters& after) {
  const auto per_call = [&](std::uint64_t counters::* count) {
    const auto calls = static_cast<double>(after.calls - before.calls);
    return reduced(comm, static_cast<double>(after.*count - before.*count) / std::max(calls, 1.0), MPI_MAX);
  };
  return {per_call(&counters::mpi_messages), per_call(&counters::mpi_bytes)};
}

}  // namespace

std::vector<result> time_calls(referee& judge, std::span<const entrant> entrants, const workload& work,
                               const timing_plan& plan, const machine& where,
                               const std::function<void(const contender&)>& announce) {
  const bool is_last = rank_in(judge.comm()) == size_of(judge.comm()) - 1;
  timed_loop loop{work, judge, plan.late_us * 1e-6, is_last};
  std::vector<std::size_t> miscounts(entrants.size());
  std::vector<std::optional<counters>> before;
  std::vector<batch> batches;
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    before.push_back(entrants[i].player->counters());
    batches.emplace_back([&, i](std::size_t calls) {
      contender& player = *entrants[i].player;
      announce(player);
      return loop.run(player, calls, miscounts[i]);
    });
  }

  const contenders references =
      plan.with_references ? references_for(judge.comm(), work, where) : contenders{};
  std::size_t unchecked = 0;
  for (const std::shared_ptr<contender>& reference : references) {
    batches.emplace_back([&](std::size_t calls) {
      announce(*reference);
      return loop.run(*reference, calls, unchecked);
    });
  }

  const std::vector<timing> timings = measure(judge.comm(), batches, plan);
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    result& outcome = *entrants[i].outcome;
    if (on_any_rank(judge.comm(), miscounts[i] != 0)) {
      outcome.failure = "a timed call returned the wrong number of entries";
      continue;
    }
    outcome.time = timings[i];
    if (before[i]) outcome.counted = busiest_rank(judge.comm(), *before[i], *entrants[i].player->counters());
  }
  std::vector<result> timed_references;
  timed_references.reserve(references.size());
  for (std::size_t i = 0; i < references.size(); ++i) {
    timed_references.push_back(
        {.algorithm = references[i]->id().name, .peer = true, .time = timings[entrants.size() + i]});
  }
  return timed_references;
}

}  // namespace herald::harness
