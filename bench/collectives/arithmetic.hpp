#pragma once

// The element types and operations that reductions are measured with.

#include "collectives/workload.hpp"

#include <cstdint>
#include <optional>

namespace herald::bench {

enum class reduction { reduce, allreduce, scan, exscan, reduce_array, scan_array };

/// One type with one operation.
struct arithmetic {
  std::size_t element_size;
  MPI_Datatype mpi_type;
  MPI_Op mpi_op;  ///< Null if MPI does not define it on the type.

  /// Makes an element from random bits. Such elements combine exactly, so every order gives one answer.
  void (*make)(std::uint64_t bits, std::byte* element);
  void (*accumulate)(std::byte* total, const std::byte* element);
  bool (*equal)(const std::byte* a, const std::byte* b);

  void (*with_herald)(reduction kind, notifier& n, const site& at);
};

/// The eleven built-in types, then "triple": three doubles under a user's (sum, max, min).
std::vector<std::string> type_names();
std::vector<std::string> operation_names();

/// Nothing if the operation is not defined on the type.
std::optional<arithmetic> find_arithmetic(const std::string& type, const std::string& operation);

}  // namespace herald::bench
