#include <herald/graph.hpp>

#include "base/fail.hpp"
#include "base/grouping.hpp"
#include "mpi/private_comm.hpp"

#include <vector>

namespace herald {

namespace {

/// The sender of each edge that ends here, ascending. Each receiver is told once how many edges it gets.
std::vector<int> find_sources(const notifier& n, std::span<const int> receivers) {
  detail::grouping by_receiver;
  by_receiver.assign(receivers, n.size());
  std::vector<int> distinct;
  std::vector<std::size_t> counts;
  for (const detail::grouping::group& g : by_receiver.groups()) {
    distinct.push_back(g.owner);
    counts.push_back(g.count);
  }

  // The list as it was given lets the error name the entry that is out of range.
  const bool in_range = distinct.empty() || distinct.back() != detail::grouping::nobody;
  detail::call announcement = detail::payload_call(in_range ? distinct : receivers, counts, 1);
  constexpr detail::collective_arguments arguments{"graph_communicator"};
  announcement.arguments = &arguments;
  inbox<std::size_t> edges;
  detail::run(n, announcement, {.messages = &edges.raw()});

  std::vector<int> sources;
  for (const auto [sender, count] : edges) sources.insert(sources.end(), count[0], sender);
  return sources;
}

}  // namespace

MPI_Comm graph_communicator(notifier& n, std::span<const int> receivers) {
  const std::vector<int> sources =
      detail::collectively("graph_communicator", [&] { return find_sources(n, receivers); });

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
