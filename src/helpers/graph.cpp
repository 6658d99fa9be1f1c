#include <herald/graph.hpp>

namespace herald {

MPI_Comm graph_communicator(notifier& n, std::span<const int> receivers) {
  // Unlike notify, empty messages name a sender once per edge.
  const inbox<std::byte> edges = n.notify_payload(receivers, std::span<const std::byte>{}, 0);
  const std::span<const int> sources = edges.senders();

  MPI_Comm graph = MPI_COMM_NULL;
  const int status = MPI_Dist_graph_create_adjacent(
      n.comm(), static_cast<int>(sources.size()), sources.data(), MPI_UNWEIGHTED,
      static_cast<int>(receivers.size()), receivers.data(), MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph);
  if (status != MPI_SUCCESS) throw error{"herald: MPI could not make a graph communicator"};
  return graph;
}

}  // namespace herald
