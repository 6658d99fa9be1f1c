// A user's program: passes its rank round a ring, and catches an error thrown inside the library.
#include <herald/herald.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  herald::notifier n{MPI_COMM_WORLD};
  const std::vector next{(n.rank() + 1) % n.size()};
  const herald::inbox<int> arrived = n.notify_payload(next, std::vector{n.rank()});
  const bool delivered = arrived.size() == 1 && arrived[0][0] == (n.rank() + n.size() - 1) % n.size();

  bool refused = false;
  try {
    n.notify(std::vector{n.size()});
  } catch (const herald::error&) {
    refused = true;
  }
  MPI_Finalize();
  return delivered && refused ? 0 : 1;
}
