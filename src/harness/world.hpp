#pragma once

// The few collectives that the harness needs, on plain MPI: it must not lean on what it checks.

#include <herald/error.hpp>

#include "harness/communicators.hpp"

#include <mpi.h>

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace herald::harness {

#ifdef HERALD_SIMULATED
constexpr bool simulated = true;
#else
constexpr bool simulated = false;
#endif

/// Where each count starts, then their sum.
inline std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

/// Every rank's value.
template <class T>
std::vector<T> from_all(MPI_Comm comm, const T& value) {
  std::vector<T> all(size_of(comm));
  MPI_Allgather(&value, sizeof value, MPI_BYTE, all.data(), sizeof value, MPI_BYTE, comm);
  return all;
}

inline double reduced(MPI_Comm comm, double value, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, op, comm);
  return value;
}

inline std::int64_t reduced(MPI_Comm comm, std::int64_t value, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, op, comm);
  return value;
}

inline bool on_any_rank(MPI_Comm comm, bool condition) {
  return reduced(comm, std::int64_t{condition}, MPI_MAX) != 0;
}

inline std::string broadcast(MPI_Comm comm, std::string text, int root) {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, comm);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, comm);
  return text;
}

/// The text of the lowest rank that has one.
inline std::string first_text(MPI_Comm comm, const std::string& text) {
  const int size = size_of(comm);
  const std::int64_t root = reduced(comm, std::int64_t{text.empty() ? size : rank_in(comm)}, MPI_MIN);
  return root == size ? std::string{} : broadcast(comm, text, static_cast<int>(root));
}

/// Runs `work` on rank 0, and throws its error on every rank.
template <class Work>
void on_root(MPI_Comm comm, const Work& work) {
  std::string failure;
  try {
    if (rank_in(comm) == 0) work();
  } catch (const std::runtime_error& cause) {
    failure = cause.what();
  }
  failure = broadcast(comm, failure, 0);
  if (!failure.empty()) throw error{failure};
}

}  // namespace herald::harness
