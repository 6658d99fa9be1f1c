#pragma once

#include <herald/harness/pattern.hpp>

#include "harness/oracle.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace herald::harness {

/// A case spelled out message by message. Every rank holds all of it.
struct saved_case {
  int ranks = 0;
  call asked;
  std::uint64_t first_round = 0;
  std::uint64_t rounds = 0;
  std::vector<envelope> envelopes;
};

/// Plays the rounds over and over.
pattern as_pattern(saved_case listed, std::string name);

/// Writes a file that is named after its contents, so that it replaces no other case, and returns its path.
/// Collective; throws `herald::error` on every rank.
std::string save(MPI_Comm comm, const saved_case& listed, const std::string& directory);

}  // namespace herald::harness
