#include "harness/referee.hpp"

#include "harness/oracle.hpp"
#include "harness/random.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace herald::harness {
namespace {

// Most stages run on time, and short delays are as common as long ones: races need both.
void maybe_linger(random_stream& random, int longest_us) {
  if (!random.one_in(6)) return;
  const double microseconds = std::pow(longest_us, random.fraction());
  constexpr double shortest_sleep_us = 50;
  if (simulated || microseconds >= shortest_sleep_us) {
    usleep(static_cast<useconds_t>(microseconds));
    return;
  }
  const double end = MPI_Wtime() + microseconds * 1e-6;
  while (MPI_Wtime() < end) {
  }
}

// An earlier right answer must not pass for this call's.
void spoil(response& out) {
  std::ranges::fill(out.messages.raw().values(), std::byte{0xa5});
  out.senders.assign(1, -1);
  out.allocate(out.senders, std::array<std::size_t, 1>{});
}

}  // namespace

std::string referee::play(contender& player, const workload& work, const round& one) {
  const int rank = rank_in(comm_);
  random_stream random{for_delays, work.seed, one.number, static_cast<std::uint64_t>(rank)};
  const std::function<void()> delay = [&] { maybe_linger(random, delay_us_); };
  request in = one.as_request();
  if (delay_us_ > 0) in.delay = &delay;

  spoil(result_);
  watchdog_.enter_round(one.number);
  std::string fault;
  try {
    in.stage();
    player.exchange(in, result_);
    fault = first_difference(one.expected, result_, in.asked.kind, work.item_bytes);
  } catch (const std::exception& cause) {
    fault = fmt::format("it threw: {}", cause.what());
  }
  watchdog_.leave_calls();
  if (fault.empty()) return fault;
  const std::string variant = player.last_variant();
  return fmt::format("{}{} on rank {} in round {}: {}", to_string(in.asked.kind),
                     variant.empty() ? "" : " (" + variant + ")", rank, one.number, fault);
}

std::string referee::verify(contender& player, const workload& work) {
  player.expect(work.rounds.size());
  std::string fault;
  std::int64_t right_rounds = 0;
  // A rank that has seen a fault plays on, or the others would hang.
  for (const round& one : work.rounds) {
    const std::string found = play(player, work, one);
    if (fault.empty()) fault = found;
    if (fault.empty()) ++right_rounds;
  }
  const std::int64_t right_everywhere = reduced(comm_, right_rounds, MPI_MIN);
  if (right_everywhere == std::ssize(work.rounds)) return {};
  return first_text(comm_, right_rounds == right_everywhere ? fault : "");
}

}  // namespace herald::harness
