/* Each rank owns two entries. Its ghosts copy the next rank's second entry twice, and its own first. */

#include "check.h"

#include <string.h>

enum { owned_count = 2, ghost_count = 3 };

static void test_update(herald_halo* halo) {
  const int next = (rank + 1) % ranks;
  const int owned[owned_count][2] = {{rank, 0}, {rank, 1}};
  const int expected[ghost_count][2] = {{next, 1}, {rank, 0}, {next, 1}};
  int ghosts[ghost_count][2] = {{0}};
  CHECK_OK(herald_halo_update(halo, owned, ghosts, sizeof owned[0]));
  CHECK(memcmp(ghosts, expected, sizeof ghosts) == 0);

  memset(ghosts, 0, sizeof ghosts);
  herald_halo_request* request = NULL;
  CHECK_OK(herald_halo_start_update(halo, owned, ghosts, sizeof owned[0], &request));
  for (int done = 0; !done;) CHECK_OK(herald_halo_test(request, &done));
  CHECK(memcmp(ghosts, expected, sizeof ghosts) == 0);
  CHECK(herald_halo_wait(&request) == HERALD_OK && request == NULL);
  CHECK(herald_halo_wait(&request) == HERALD_BAD_INPUT);
}

static void append_digit(void* base, void* owned, const void* ghost) {
  *(long double*)owned = *(long double*)owned * *(int*)base + *(const long double*)ghost;
}

static void test_accumulate(herald_halo* halo) {
  const int16_t ghosts[ghost_count] = {-2, 3, 5};
  const int16_t expected[][owned_count] = {{7, 7}, {12, -40}, {3, -2}, {4, 5}};
  for (int op = HERALD_SUM; op <= HERALD_MAX; ++op) {
    int16_t owned[owned_count] = {4, 4};
    CHECK_OK(herald_halo_accumulate(halo, ghosts, owned, HERALD_INT16, 1, (herald_op)op));
    CHECK(memcmp(owned, expected[op - HERALD_SUM], sizeof owned) == 0);
  }

  const double pairs[ghost_count][2] = {{1, 2}, {3, 4}, {5, 6}};
  double sums[owned_count][2] = {{0}};
  const long double digits[ghost_count] = {1, 2, 3};
  long double numbers[owned_count] = {8, 9};
  int base = 10;
  herald_halo_request* requests[2];
  CHECK_OK(herald_halo_start_accumulate(halo, pairs, sums, HERALD_DOUBLE, 2, HERALD_SUM, &requests[0]));
  CHECK_OK(herald_halo_start_accumulate_with(halo, digits, numbers, sizeof *digits, append_digit, &base,
                                             &requests[1]));
  CHECK_OK(herald_halo_wait(&requests[1]));
  CHECK_OK(herald_halo_wait(&requests[0]));
  CHECK_OK(herald_halo_accumulate_with(halo, digits, numbers, sizeof *digits, append_digit, &base));
  CHECK(sums[0][0] == 3 && sums[0][1] == 4 && sums[1][0] == 6 && sums[1][1] == 8);
  CHECK(numbers[0] == 822 && numbers[1] == 91313);
}

static void check_heard_by(int neighbour, herald_status status, const char* cause) {
  CHECK(is_culprit() || rank == neighbour ? blames_last_rank(status, cause) : status == HERALD_OK);
}

static void test_bad_exchanges(herald_halo* halo) {
  const int bad = is_culprit();
  double owned[2 * owned_count] = {0};
  double ghosts[2 * ghost_count] = {0};
  const herald_type type = HERALD_DOUBLE_COMPLEX;
  check_heard_by(ranks - 2, herald_halo_update(halo, bad ? NULL : owned, ghosts, 8), "input is null");
  check_heard_by(ranks - 2, herald_halo_update(halo, owned, ghosts, bad ? 0 : 8), "size is 0");
  check_heard_by(ranks - 2,
                 bad ? herald_halo_refuse(halo, 1, "no", NULL) : herald_halo_update(halo, owned, ghosts, 8),
                 ": no");
  check_heard_by(0, herald_halo_accumulate(halo, ghosts, owned, type, 1, bad ? HERALD_MIN : HERALD_SUM),
                 "no such operation");
  check_heard_by(0, herald_halo_accumulate(halo, ghosts, owned, type, bad ? SIZE_MAX : 1, HERALD_SUM),
                 "width");
  CHECK(herald_halo_accumulate_with(halo, ghosts, owned, 8, NULL, NULL) == HERALD_BAD_INPUT);
  CHECK(herald_halo_start_update(halo, owned, ghosts, 8, NULL) == HERALD_BAD_INPUT);
}

void test_halo(herald_notifier* n) {
  const int bad = is_culprit();
  const int next = (rank + 1) % ranks;
  const int owners[ghost_count] = {next, rank, next};
  const int64_t indices[ghost_count] = {1, 0, 1};
  const uint64_t owned_ids[owned_count] = {10 * (uint64_t)rank, 10 * (uint64_t)rank + 1};
  const uint64_t ghost_ids[ghost_count] = {10 * (uint64_t)next + 1, owned_ids[0], 10 * (uint64_t)next + 1};
  herald_halo* halos[2];
  CHECK(blames_last_rank(herald_halo_create(n, 2, owners, bad ? NULL : indices, 3, &halos[0]),
                         "indices is null"));
  CHECK(
      blames_last_rank(herald_halo_from_ids(n, bad ? NULL : owned_ids, 2, NULL, 0, &halos[1]), "owned_ids"));
  CHECK(halos[0] == NULL && halos[1] == NULL);

  CHECK_OK(herald_halo_create(n, owned_count, owners, indices, ghost_count, &halos[0]));
  CHECK_OK(herald_halo_from_ids(n, owned_ids, owned_count, ghost_ids, ghost_count, &halos[1]));
  for (int i = 0; i < 2; ++i) {
    const herald_halo_info info = herald_halo_describe(halos[i]);
    CHECK(info.owned_count == owned_count && info.ghost_count == ghost_count);
    CHECK(info.senders[0] == (next < rank ? next : rank) && info.receivers[0] == (rank == 0 ? 0 : rank - 1));
    test_bad_exchanges(halos[i]);
    test_update(halos[i]);
    test_accumulate(halos[i]);
    herald_halo_destroy(&halos[i]);
  }
}
