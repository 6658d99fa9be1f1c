/* Each rank has an id of its own, and all name the largest id too. */

#include "check.h"

static void check_found(herald_directory* directory, int of_next, int of_shared) {
  const uint64_t ids[] = {(uint64_t)((rank + 1) % ranks), 1000000, UINT64_MAX};
  int found[] = {0, 0, 0};
  CHECK_OK(herald_directory_find(directory, ids, 3, found));
  CHECK(found[0] == of_next && found[1] == -1 && found[2] == of_shared);
}

void test_directory(herald_notifier* n) {
  const int bad = is_culprit();
  const int missing = -1 - rank; /* Rank 0's counts. */
  herald_directory* directory = NULL;
  CHECK(blames_last_rank(herald_directory_create(n, NULL, bad ? 0 : 4, &directory), "value_size is 0"));
  CHECK(ranks == 1 || blames_last_rank(herald_directory_create(n, NULL, bad ? 3 : 4, &directory), "differs"));
  CHECK(directory == NULL);
  CHECK_OK(herald_directory_create(n, &missing, sizeof missing, &directory));

  const uint64_t ids[] = {(uint64_t)rank, UINT64_MAX};
  int values[] = {rank, rank};
  CHECK(blames_last_rank(herald_directory_insert(directory, bad ? NULL : ids, 2, values), "ids is null"));
  CHECK(blames_last_rank(herald_directory_update(directory, ids, 2, bad ? NULL : values), "values is null"));
  CHECK(blames_last_rank(herald_directory_find(directory, ids, 2, bad ? NULL : values), "values is null"));
  CHECK(blames_last_rank(
      bad ? herald_directory_refuse(directory, "no") : herald_directory_erase(directory, ids, 2), ": no"));
  check_found(directory, -1, -1);

  const int next = (rank + 1) % ranks;
  CHECK_OK(herald_directory_insert(directory, ids, 2, values));
  check_found(directory, next, 0);
  CHECK_OK(herald_directory_update(directory, ids, 2, values));
  check_found(directory, next, ranks - 1);
  CHECK_OK(herald_directory_erase(directory, ids, 1));
  check_found(directory, -1, ranks - 1);

  int entries = (int)herald_directory_local_size(directory);
  MPI_Allreduce(MPI_IN_PLACE, &entries, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(entries == 1);
  herald_directory_destroy(&directory);
  CHECK(directory == NULL);
}
