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
};

/// Successive rounds with their answers, made ahead so that the calls can run with nothing between them.
struct workload {
  outline calls;
  std::uint64_t seed = 0;
  std::size_t item_bytes = 1;
  std::vector<round> rounds;

  request request_for(const round& one) const {
    return {calls, one.sent.ranks, one.sent.values, one.sent.offsets, one.number};
  }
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

  /// A case with the counts and the matrix of the first round, and no results yet.
  case_results describe() const;

 private:
  messages sends(std::uint64_t number) const;
};

}  // namespace herald::harness
