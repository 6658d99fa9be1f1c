/* A ring of cells, dealt out like cards, moves to a partition in blocks. Each cell then reads its right
 * neighbour, which for the last of a block is a ghost. */

#include <herald/herald.h>

#include <stdio.h>

enum { cells = 8 }; /* On each rank. */

static void check(herald_status status) {
  if (status == HERALD_OK) return;
  fprintf(stderr, "%s\n", herald_error_message());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  herald_notifier* n = NULL;
  check(herald_create(MPI_COMM_WORLD, NULL, &n));

  uint64_t ids[cells];
  double heights[cells + 1]; /* The last is the ghost. */
  int owners[cells];
  for (int i = 0; i < cells; ++i) {
    ids[i] = rank + (uint64_t)i * ranks;
    heights[i] = 0.5 * (double)ids[i];
    owners[i] = (int)(ids[i] / cells);
  }

  /* As many arrive as leave here, so they can move in place. herald_route_describe would count them. */
  herald_route* route = NULL;
  check(herald_route_create(n, owners, cells, &route));
  check(herald_route_forward(route, ids, sizeof *ids, ids));
  check(herald_route_forward(route, heights, sizeof *heights, heights));

  const uint64_t ghost_id = (uint64_t)((rank + 1) % ranks) * cells;
  herald_halo* halo = NULL;
  check(herald_halo_from_ids(n, ids, cells, &ghost_id, 1, &halo));
  check(herald_halo_update(halo, heights, heights + cells, sizeof *heights));
  printf("rank %d: the cell to the right has height %g\n", rank, heights[cells]);

  herald_halo_destroy(&halo);
  herald_route_destroy(&route);
  herald_destroy(&n);
  MPI_Finalize();
  return heights[cells] == 0.5 * (double)ghost_id ? 0 : 1;
}
