#pragma once

#include <herald/harness/contender.hpp>
#include <herald/harness/pattern.hpp>
#include <herald/harness/results.hpp>

#include <mpi.h>

#include <cstdint>
#include <vector>

namespace herald::harness {

struct round {
  std::uint64_t number = 0;
  messages sent;
  messages expected;
  outline calls;  ///< Of the workload, or in a recording of this round alone.

  request as_request() const {
    request in{calls, sent.ranks, sent.values, sent.offsets, number};
    if (in.senders_known) in.known_senders = expected.ranks;
    return in;
  }
};

/// Successive rounds with their answers, made ahead so that the calls can run with nothing between them.
struct workload {
  outline calls;
  std::uint64_t seed = 0;
  std::size_t item_bytes = 1;
  std::vector<round> rounds;
};

/// Where workloads come from. Every function is collective.
struct source {
  MPI_Comm comm;
  const pattern& shape;
  call asked;
  std::uint64_t seed;

  /// Throws `herald::error` on every rank if the pattern gives any of them an impossible message.
  outline survey(std::uint64_t first_round, std::uint64_t rounds) const;
  workload generate(std::uint64_t first_round, std::uint64_t rounds) const;

  /// No round has more bytes than this, or not by much.
  std::uint64_t most_bytes() const;

  /// A case with the counts and the matrix of the first round or the whole replay, and no results yet.
  case_results describe() const;

 private:
  messages sends(std::uint64_t number) const;
  outline outline_of(std::uint64_t number, const outline& otherwise) const;
  communication_matrix binned(std::uint64_t first_round, std::uint64_t end_round) const;
  replayed describe_replay() const;
};

}  // namespace herald::harness
