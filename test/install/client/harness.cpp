// A user's program that links the harness library.
#include <herald/harness/results.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const herald::harness::machine here = herald::harness::describe_machine(MPI_COMM_WORLD);
  MPI_Finalize();
  return here.ranks == 2 ? 0 : 1;
}
