#pragma once

#include <herald/harness/contender.hpp>
#include <herald/harness/pattern.hpp>

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

namespace herald::harness {

/// A message without its contents.
struct envelope {
  std::uint64_t round = 0;
  int sender = 0;
  int receiver = 0;
  std::uint64_t bytes = 0;
};

void append_envelopes(std::vector<envelope>& list, const messages& sent, int sender, std::uint64_t round);

/// Every rank's list, in rank order, on rank 0. Collective.
std::vector<envelope> gather(MPI_Comm comm, const std::vector<envelope>& own);

/// What this rank must receive, by sender and then as each listed it. Serial code on rank 0 works that out.
/// Collective.
std::vector<envelope> arriving_envelopes(MPI_Comm comm, const std::vector<envelope>& sent);

/// Brings the contents of `arriving` with plain sends, on a communicator that nothing else uses.
void send_plainly(MPI_Comm comm, const request& in, const messages& arriving, std::span<std::byte> into,
                  std::vector<MPI_Request>& requests);

/// The first way in which a result differs from the expected one. Empty if there is none.
std::string first_difference(const messages& expected, const response& got, api kind, std::size_t item_bytes);

}  // namespace herald::harness
