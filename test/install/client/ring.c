/* A user's C program: passes its rank round a ring. */
#include <herald/herald.h>

int main(int argc, char** argv) {
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int next = (rank + 1) % ranks;
  herald_notifier* n = NULL;
  herald_inbox arrived = HERALD_INBOX_INIT;
  const int delivered = herald_create(MPI_COMM_WORLD, NULL, &n) == HERALD_OK &&
                        herald_notify_payload(n, &next, 1, &rank, sizeof rank, &arrived) == HERALD_OK &&
                        arrived.count == 1 && *(const int*)arrived.values == (rank + ranks - 1) % ranks;

  herald_inbox_free(&arrived);
  herald_destroy(&n);
  MPI_Finalize();
  return delivered ? 0 : 1;
}
