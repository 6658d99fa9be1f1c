#include "harness/workload.hpp"

#include <herald/error.hpp>

#include "harness/oracle.hpp"
#include "harness/random.hpp"
#include "harness/world.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cstring>

namespace herald::harness {
namespace {

void make_up_contents(messages& sent, std::uint64_t seed, std::uint64_t sender, std::uint64_t round) {
  sent.values.resize(sent.offsets.back());
  for (std::size_t i = 0; i < sent.ranks.size(); ++i) {
    random_stream random{for_contents, seed, round, sender, static_cast<std::uint64_t>(sent.ranks[i]), i};
    for (std::size_t at = sent.offsets[i]; at < sent.offsets[i + 1]; at += sizeof(std::uint64_t)) {
      const std::uint64_t word = random.next();
      std::memcpy(&sent.values[at], &word, std::min(sizeof word, sent.offsets[i + 1] - at));
    }
  }
}

std::string fault_in(const messages& sent, const call& asked, int ranks) {
  if (sent.offsets.size() != sent.ranks.size() + 1 || sent.offsets[0] != 0) return "has wrong offsets";
  if (!sent.values.empty() && sent.values.size() != sent.offsets.back()) return "has wrong offsets";
  for (std::size_t i = 0; i < sent.ranks.size(); ++i) {
    if (sent.ranks[i] < 0 || sent.ranks[i] >= ranks) return fmt::format("names rank {}", sent.ranks[i]);
    if (sent.length(i) > INT_MAX || (asked.kind != api::payloadv && sent.length(i) != asked.bytes)) {
      return fmt::format("has a message of {} bytes for {}", sent.length(i), to_string(asked.kind));
    }
  }
  return {};
}

}  // namespace

outline source::outline_of(std::uint64_t number, const outline& otherwise) const {
  return shape.outline_of ? shape.outline_of(number) : otherwise;
}

messages source::sends(std::uint64_t number) const {
  return shape.sends({asked, rank_in(comm), size_of(comm), number, seed});
}

outline source::survey(std::uint64_t first_round, std::uint64_t rounds) const {
  bool unordered = false;
  std::size_t longest = 0;
  std::size_t bytes = 0;
  std::string fault;
  for (std::uint64_t number = first_round; number < first_round + rounds; ++number) {
    const messages sent = sends(number);
    fault = fault_in(sent, outline_of(number, {asked}).asked, size_of(comm));
    if (!fault.empty()) break;
    unordered |= std::ranges::adjacent_find(sent.ranks, std::greater_equal{}) != sent.ranks.end();
    for (std::size_t i = 0; i < sent.ranks.size(); ++i) longest = std::max(longest, sent.length(i));
    bytes += sent.offsets.back();
  }
  fault = first_text(comm, fault.empty() ? "" : fmt::format("on rank {} {}", rank_in(comm), fault));
  if (!fault.empty()) throw error{fmt::format("the pattern {} {}", shape.name, fault)};
  return {asked, !on_any_rank(comm, unordered),
          static_cast<std::size_t>(reduced(comm, static_cast<std::int64_t>(longest), MPI_MAX)),
          reduced(comm, static_cast<std::int64_t>(bytes), MPI_SUM) / rounds, shape.symmetric};
}

std::uint64_t source::most_bytes() const {
  if (shape.rounds == 0) return survey(shape.first_round, 4).total_bytes;
  std::uint64_t most = 0;
  for (std::uint64_t i = 0; i < shape.rounds; ++i)
    most = std::max(most, sends(shape.first_round + i).offsets.back());
  return reduced(comm, static_cast<std::int64_t>(most), MPI_SUM);
}

workload source::generate(std::uint64_t first_round, std::uint64_t rounds) const {
  workload work{survey(first_round, rounds), seed, shape.item_bytes};
  std::vector<envelope> sent;
  for (std::uint64_t number = first_round; number < first_round + rounds; ++number) {
    round& next = work.rounds.emplace_back(round{number, sends(number), {}, outline_of(number, work.calls)});
    if (next.sent.values.empty()) make_up_contents(next.sent, seed, rank_in(comm), number);
    append_envelopes(sent, next.sent, rank_in(comm), number);
  }
  for (const envelope& each : arriving_envelopes(comm, sent)) {
    round& its = work.rounds[each.round - first_round];
    const bool repeated = !its.expected.ranks.empty() && its.expected.ranks.back() == each.sender;
    if (its.calls.asked.kind != api::notify || !repeated) its.expected.add(each.sender, each.bytes);
  }
  std::vector<MPI_Request> requests;
  for (round& one : work.rounds) {
    one.expected.values.resize(one.expected.offsets.back());
    send_plainly(comm, one.as_request(), one.expected, one.expected.values, requests);
  }
  return work;
}

// Each rank sums its own row. A reduction of whole matrices would take a simulator minutes.
communication_matrix source::binned(std::uint64_t first_round, std::uint64_t end_round) const {
  const std::int64_t ranks = size_of(comm);
  const int bins = std::min(size_of(comm), 64);
  const auto bin_of = [&](std::int64_t rank) { return rank * bins / ranks; };
  std::vector<std::uint64_t> row(2 * bins);  // Messages, then bytes.
  for (std::uint64_t number = first_round; number < end_round; ++number) {
    const messages sent = sends(number);
    for (std::size_t i = 0; i < sent.ranks.size(); ++i) {
      row[bin_of(sent.ranks[i])] += 1;
      row[bins + bin_of(sent.ranks[i])] += sent.length(i);
    }
  }
  std::vector<std::uint64_t> rows(rank_in(comm) == 0 ? ranks * row.size() : 0);
  MPI_Gather(row.data(), 2 * bins, MPI_UINT64_T, rows.data(), 2 * bins, MPI_UINT64_T, 0, comm);

  communication_matrix matrix{bins, std::vector<std::uint64_t>(bins * bins)};
  matrix.bytes = matrix.messages;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<std::uint64_t>& cells = i / bins % 2 == 0 ? matrix.messages : matrix.bytes;
    cells[bin_of(i / row.size()) * bins + i % bins] += rows[i];
  }
  for (std::vector<std::uint64_t>* cells : {&matrix.messages, &matrix.bytes}) {
    MPI_Bcast(cells->data(), bins * bins, MPI_UINT64_T, 0, comm);
  }
  return matrix;
}

replayed source::describe_replay() const {
  std::int64_t shortest = INT64_MAX;
  std::int64_t longest = 0;
  for (std::uint64_t number = shape.first_round; number < shape.first_round + shape.rounds; ++number) {
    if (outline_of(number, {asked}).asked.kind == api::notify) continue;
    const messages sent = sends(number);
    for (std::size_t i = 0; i < sent.ranks.size(); ++i) {
      shortest = std::min<std::int64_t>(shortest, sent.length(i));
      longest = std::max<std::int64_t>(longest, sent.length(i));
    }
  }
  longest = reduced(comm, longest, MPI_MAX);
  shortest = std::min(reduced(comm, shortest, MPI_MIN), longest);
  replayed whole{shape.rounds, static_cast<std::uint64_t>(shortest), static_cast<std::uint64_t>(longest)};
  const std::uint64_t periods = std::min<std::uint64_t>(shape.rounds, 6);
  const auto start_of = [&](std::uint64_t period) {
    return shape.first_round + period * shape.rounds / periods;
  };
  for (std::uint64_t i = 0; i < periods; ++i) whole.periods.push_back(binned(start_of(i), start_of(i + 1)));
  return whole;
}

case_results source::describe() const {
  const std::uint64_t counted_rounds = std::max<std::uint64_t>(shape.rounds, 1);
  survey(shape.first_round, counted_rounds);
  const messages first = sends(shape.first_round);
  bool changes = false;
  for (std::uint64_t later = 1; later < std::max<std::uint64_t>(shape.rounds, 8) && !changes; ++later) {
    changes = sends(shape.first_round + later).ranks != first.ranks;
  }
  case_results one{.pattern = shape.name,
                   .bytes = asked.bytes,
                   .fixed_shape = !on_any_rank(comm, changes),
                   .matrix = binned(shape.first_round, shape.first_round + counted_rounds),
                   .read_as = shape.read_as};
  for (const std::uint64_t count : one.matrix.messages) one.messages += count;
  for (const std::uint64_t bytes : one.matrix.bytes) one.items += bytes / shape.item_bytes;
  if (shape.rounds != 0) one.replay = describe_replay();
  return one;
}

}  // namespace herald::harness
