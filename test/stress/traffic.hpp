#pragma once

// Exchanges whose result each rank can work out alone, for patterns too large or too odd for the harness.

#include <herald/herald.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace stress {

struct message {
  int receiver;
  std::size_t bytes;
};

/// What any rank sends.
using pattern = std::function<std::vector<message>(int sender)>;

/// One message to the next rank.
pattern ring(int ranks, std::size_t bytes);

/// Up to three messages of up to `max_bytes`, to receivers that change with the round.
pattern changing(int ranks, std::uint64_t round, std::size_t max_bytes);

/// Sends bytes that depend on the round, and says whether exactly the right ones arrived. Collective.
bool delivers(herald::notifier& n, const pattern& sent, std::uint64_t round = 0);

/// Enough calls for "auto" to settle and for every buffer to be reused, with small and large messages.
bool delivers_a_few_rounds(herald::notifier& n);

/// Runs `test` with a new notifier of each algorithm.
void with_each_algorithm(MPI_Comm comm, const std::function<void(herald::notifier&)>& test,
                         const herald::options& settings = {});

/// A figure from /proc/self/status, such as "VmRSS".
std::size_t memory_bytes(const std::string& field);

}  // namespace stress
