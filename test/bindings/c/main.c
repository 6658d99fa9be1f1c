/* The C API, from C. */

#include "check.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

int rank;
int ranks;
const char* algorithm = "";

void check(int holds, const char* condition, const char* file, int line) {
  if (holds) return;
  printf("rank %d, %s, %s:%d: %s (last error: %s)\n", rank, algorithm, file, line, condition,
         herald_error_message());
  fflush(stdout);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int is_culprit(void) { return rank == ranks - 1; }

int blames_last_rank(herald_status status, const char* cause) {
  char culprit[32];
  sprintf(culprit, "rank %d", ranks - 1);
  return status == HERALD_BAD_INPUT && strstr(herald_error_message(), culprit) &&
         strstr(herald_error_message(), cause);
}

/* Bindings for other languages declare the inbox again, from the manual: five words, in this order. */
static void test_inbox_layout(herald_notifier* n) {
  const size_t word = sizeof(void*);
  CHECK(sizeof(size_t) == word && sizeof(herald_inbox) == 5 * word);
  CHECK(offsetof(herald_inbox, count) == 0 && offsetof(herald_inbox, senders) == word);
  CHECK(offsetof(herald_inbox, offsets) == 2 * word && offsetof(herald_inbox, values) == 3 * word);
  CHECK(offsetof(herald_inbox, memory) == 4 * word);

  herald_inbox zeroed;
  memset(&zeroed, 0, sizeof zeroed);
  CHECK_OK(herald_notify(n, &rank, 1, &zeroed));
  CHECK(zeroed.count == 1 && zeroed.memory != NULL);
  herald_inbox_free(&zeroed);
}

static void test_fortran_handles(void) {
  const MPI_Fint world = MPI_Comm_c2f(MPI_COMM_WORLD);
  herald_notifier* made[3];
  CHECK_OK(herald_create_f(world, "pex", &made[0]));
  CHECK_OK(herald_default_notifier_f(world, &made[1]));
  CHECK_OK(herald_create_superset_f(world, NULL, NULL, 0, &made[2]));
  CHECK(strstr(herald_description(made[0]), "pex") && strstr(herald_description(made[2]), "superset"));
  for (int i = 0; i < 3; ++i) {
    test_exchanges(made[i]);
    herald_destroy(&made[i]);
  }
  CHECK(herald_create_f(MPI_Comm_c2f(MPI_COMM_NULL), NULL, &made[0]) == HERALD_BAD_INPUT);
  CHECK(made[0] == NULL && strstr(herald_error_message(), "MPI_COMM_NULL"));
}

int main(int argc, char** argv) {
  herald_notifier* n = NULL;
  const herald_status too_early = herald_create_f(0, NULL, &n);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  CHECK(too_early == HERALD_BAD_INPUT && strstr(herald_error_message(), "initialized"));

  for (size_t i = 0; herald_algorithm_name(i) != NULL; ++i) {
    algorithm = herald_algorithm_name(i);
    CHECK_OK(herald_create(MPI_COMM_WORLD, algorithm, &n));
    CHECK(herald_description(n)[0] != '\0');
    test_exchanges(n);
    if (strcmp(algorithm, "auto") == 0 || strcmp(algorithm, "nbx") == 0) {
      test_outbox(n);
      test_message_queue(n);
      test_route(n);
      test_directory(n);
      test_halo(n);
    }
    herald_destroy(&n);
    CHECK(n == NULL);
  }
  CHECK(strcmp(algorithm, "auto") == 0);
  test_fortran_handles();
  test_superset();

  CHECK(herald_create(MPI_COMM_WORLD, is_culprit() ? "nbz" : "nbx", &n) == HERALD_BAD_INPUT);
  CHECK(n == NULL && strstr(herald_error_message(), "nbz"));
  CHECK(blames_last_rank(herald_create(MPI_COMM_WORLD, NULL, is_culprit() ? NULL : &n), "is null") &&
        n == NULL);
  CHECK_OK(herald_default_notifier(MPI_COMM_WORLD, &n));
  test_inbox_layout(n);

  MPI_Finalize();
  herald_destroy(&n);
  return 0;
}
