#include <herald/graph.hpp>

#include "mpi/private_comm.hpp"

namespace herald {

MPI_Comm graph_communicator(notifier& n, std::span<const int> receivers) {
  // Unlike notify, empty messages name a sender once per edge.
  constexpr detail::terms agreed{"graph_communicator"};
  detail::raw_inbox edges;
  detail::run(n, {.kind = detail::call_kind::payload, .receivers = receivers, .agreed = &agreed},
              {.messages = &edges});
  const std::span<const int> sources = edges.senders();

  // In Open MPI 5, a graph made from a communicator with a topology keeps that topology.
  int topology = MPI_UNDEFINED;
  detail::check(MPI_Topo_test(n.comm(), &topology), "MPI_Topo_test");
  MPI_Comm plain = n.comm();
  if (topology != MPI_UNDEFINED) detail::check(MPI_Comm_split(n.comm(), 0, 0, &plain), "MPI_Comm_split");

  MPI_Comm graph = MPI_COMM_NULL;
  const int status = MPI_Dist_graph_create_adjacent(
      plain, static_cast<int>(sources.size()), sources.data(), MPI_UNWEIGHTED,
      static_cast<int>(receivers.size()), receivers.data(), MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph);
  if (topology != MPI_UNDEFINED) detail::check(MPI_Comm_free(&plain), "MPI_Comm_free");
  if (status != MPI_SUCCESS) throw error{"herald: MPI could not make a graph communicator"};
  return graph;
}

}  // namespace herald
