#include <herald/graph.hpp>

#include "support.hpp"

namespace {

// The last rank sends nothing; the others name the next rank, then rank 0.
std::vector<int> receivers_of(int rank) {
  return rank + 1 == test::ranks() ? std::vector<int>{} : std::vector<int>{rank + 1, 0};
}

TEST_CASE("a graph communicator serves MPI's neighbourhood collectives") {
  test::under_every_algorithm([](herald::notifier& n) {
    std::vector<int> expected;
    for (int from = 0; from < n.size(); ++from) {
      const std::vector<int> theirs = receivers_of(from);
      for (int i = 0; i < std::ssize(theirs); ++i) {
        if (theirs[i] == n.rank()) expected.push_back(10 * from + i);
      }
    }

    MPI_Comm graph = herald::graph_communicator(n, receivers_of(n.rank()));
    CHECK(test::rank(graph) == n.rank());
    const std::vector<int> sent{10 * n.rank(), 10 * n.rank() + 1};
    std::vector<int> arrived(n.size() + 1, -1);
    MPI_Neighbor_alltoall(sent.data(), 1, MPI_INT, arrived.data(), 1, MPI_INT, graph);
    expected.resize(arrived.size(), -1);
    CHECK((arrived == expected));
    MPI_Comm_free(&graph);

    const std::vector<int> bad{test::is_last_rank() ? 999 : 0};
    test::check_blames_last_rank("999", [&] { graph = herald::graph_communicator(n, bad); });
  });
}

}  // namespace

TEST_CASE("a graph communicator made from a Cartesian one is a graph") {
  const int size = test::ranks();
  const int periodic = 1;
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &grid);
  const int own = test::rank(grid);
  MPI_Comm graph = herald::graph_communicator(herald::default_notifier(grid), std::vector{(own + 1) % size});
  int topology = MPI_UNDEFINED;
  MPI_Topo_test(graph, &topology);
  REQUIRE(topology == MPI_DIST_GRAPH);
  int from = -1;
  MPI_Neighbor_allgather(&own, 1, MPI_INT, &from, 1, MPI_INT, graph);
  CHECK((from + 1) % size == own);
  MPI_Comm_free(&graph);
  MPI_Comm_free(&grid);
}
