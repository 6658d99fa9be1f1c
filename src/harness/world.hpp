#pragma once

// The few collectives that the harness needs, on plain MPI: it must not lean on what it checks.

#include <mpi.h>

#include <cstdint>
#include <string>

namespace herald::harness {

#ifdef HERALD_SIMULATED
constexpr bool simulated = true;
#else
constexpr bool simulated = false;
#endif

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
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

}  // namespace herald::harness
