#pragma once

// The few collectives that reading needs, on plain MPI: the harness's input must not depend on what it
// checks.

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "harness/world.hpp"

namespace herald::files {

using harness::starts_of;

struct world {
  explicit world(MPI_Comm communicator) : comm{communicator} {}

  /// Rank 0's value.
  template <class T>
  void broadcast(T& value) const {
    MPI_Bcast(&value, sizeof value, MPI_BYTE, 0, comm);
  }

  /// Every rank's value.
  template <class T>
  std::vector<T> gather(const T& value) const {
    return harness::from_all(comm, value);
  }

  /// Sends items[i] to ranks[i], and appends what arrives to `out`, by sender and then in its order.
  template <class T>
  void send(const std::vector<T>& items, const std::vector<int>& ranks, std::vector<T>& out) const {
    constexpr int words = sizeof(T) / sizeof(std::uint64_t);
    std::vector<int> sent(size);
    for (const int to : ranks) sent[to] += words;
    const std::vector<int> sent_starts = starts_of(sent);
    std::vector<T> grouped(items.size());
    std::vector<int> next = sent_starts;
    for (std::size_t i = 0; i < items.size(); ++i) {
      grouped[next[ranks[i]] / words] = items[i];
      next[ranks[i]] += words;
    }

    std::vector<int> received(size);
    MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, comm);
    const std::vector<int> received_starts = starts_of(received);
    const std::size_t kept = out.size();
    out.resize(kept + received_starts.back() / words);
    MPI_Alltoallv(grouped.data(), sent.data(), sent_starts.data(), MPI_UINT64_T, out.data() + kept,
                  received.data(), received_starts.data(), MPI_UINT64_T, comm);
  }

  MPI_Comm comm;
  int rank = harness::rank_in(comm);
  int size = harness::size_of(comm);
};

}  // namespace herald::files
