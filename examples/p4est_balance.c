/* A plain p4est program, which knows nothing of herald: it refines a forest along a circle, balances it
 * 2:1, and prints its checksum. With libherald-p4est linked first or preloaded, herald tells each rank who
 * its neighbours in the balance are. */

#include <p4est_extended.h>

#include <math.h>
#include <stdio.h>

enum { finest_level = 9 };

static int near_circle(p4est_t* forest, p4est_topidx_t tree, p4est_quadrant_t* quadrant) {
  const double side = (double)P4EST_QUADRANT_LEN(quadrant->level) / P4EST_ROOT_LEN;
  const double x = (double)quadrant->x / P4EST_ROOT_LEN + side / 2;
  const double y = (double)quadrant->y / P4EST_ROOT_LEN + side / 2;
  (void)forest;
  return quadrant->level < finest_level && fabs(hypot(x, y) - 0.7 - 0.05 * tree) < side / 2;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  sc_init(MPI_COMM_WORLD, 0, 0, NULL, SC_LP_ERROR);
  p4est_init(NULL, SC_LP_ERROR);

  p4est_connectivity_t* trees = p4est_connectivity_new_brick(3, 2, 1, 1);
  p4est_t* forest = p4est_new_ext(MPI_COMM_WORLD, trees, 0, 2, 1, 0, NULL, NULL);
  p4est_refine(forest, 1, near_circle, NULL);
  p4est_partition(forest, 0, NULL);
  const long long unbalanced = forest->global_num_quadrants;
  p4est_balance(forest, P4EST_CONNECT_FULL, NULL);

  const unsigned checksum = p4est_checksum(forest);
  if (forest->mpirank == 0) {
    printf("%lld quadrants, %lld after balance, checksum %08x\n", unbalanced,
           (long long)forest->global_num_quadrants, checksum);
  }

  p4est_destroy(forest);
  p4est_connectivity_destroy(trees);
  sc_finalize();
  MPI_Finalize();
  return 0;
}
