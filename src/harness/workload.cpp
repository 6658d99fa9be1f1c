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

communication_matrix binned(MPI_Comm comm, const messages& sent) {
  const std::int64_t ranks = size_of(comm);
  const int bins = std::min(size_of(comm), 64);
  communication_matrix matrix{bins, std::vector<std::uint64_t>(bins * bins)};
  matrix.bytes = matrix.messages;
  const auto bin_of = [&](std::int64_t rank) { return rank * bins / ranks; };
  for (std::size_t i = 0; i < sent.ranks.size(); ++i) {
    const std::int64_t cell = bin_of(rank_in(comm)) * bins + bin_of(sent.ranks[i]);
    matrix.messages[cell] += 1;
    matrix.bytes[cell] += sent.length(i);
  }
  for (std::vector<std::uint64_t>* cells : {&matrix.messages, &matrix.bytes}) {
    MPI_Allreduce(MPI_IN_PLACE, cells->data(), bins * bins, MPI_UINT64_T, MPI_SUM, comm);
  }
  return matrix;
}

}  // namespace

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
    fault = fault_in(sent, asked, size_of(comm));
    if (!fault.empty()) break;
    unordered |= std::ranges::adjacent_find(sent.ranks, std::greater_equal{}) != sent.ranks.end();
    for (std::size_t i = 0; i < sent.ranks.size(); ++i) longest = std::max(longest, sent.length(i));
    bytes += sent.offsets.back();
  }
  fault = first_text(comm, fault.empty() ? "" : fmt::format("on rank {} {}", rank_in(comm), fault));
  if (!fault.empty()) throw error{fmt::format("the pattern {} {}", shape.name, fault)};
  return {asked, !on_any_rank(comm, unordered),
          static_cast<std::size_t>(reduced(comm, static_cast<std::int64_t>(longest), MPI_MAX)),
          reduced(comm, static_cast<std::int64_t>(bytes), MPI_SUM) / rounds};
}

workload source::generate(std::uint64_t first_round, std::uint64_t rounds) const {
  workload work{survey(first_round, rounds), seed, shape.item_bytes};
  for (std::uint64_t number = first_round; number < first_round + rounds; ++number) {
    round& next = work.rounds.emplace_back(round{number, sends(number)});
    if (next.sent.values.empty()) make_up_contents(next.sent, seed, rank_in(comm), number);
    next.expected = expected_arrivals(comm, next.sent, asked.kind);
  }
  return work;
}

case_results source::describe() const {
  survey(shape.first_round, 1);
  const messages first = sends(shape.first_round);
  bool changes = false;
  for (std::uint64_t later = 1; later < 8 && !changes; ++later) {
    changes = sends(shape.first_round + later).ranks != first.ranks;
  }
  case_results one{.pattern = shape.name,
                   .bytes = asked.bytes,
                   .fixed_shape = !on_any_rank(comm, changes),
                   .matrix = binned(comm, first)};
  for (const std::uint64_t count : one.matrix.messages) one.messages += count;
  for (const std::uint64_t bytes : one.matrix.bytes) one.items += bytes / shape.item_bytes;
  return one;
}

}  // namespace herald::harness
