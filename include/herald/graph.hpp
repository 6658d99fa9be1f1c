#pragma once

#include <herald/detail/export.h>
#include <herald/notifier.hpp>

#include <mpi.h>

#include <span>

namespace herald {

/// A distributed-graph communicator for MPI's neighbourhood collectives, with one edge per entry of
/// `receivers`. Destinations keep that order, sources ascend, and ranks keep their numbers.
/// Collective. The caller frees it with `MPI_Comm_free`, which is collective too.
[[nodiscard]] HERALD_API MPI_Comm graph_communicator(notifier& n, std::span<const int> receivers);

}  // namespace herald
