/* The C API, from C. Rank r names r + 1 twice, and rank 0 in between. */

#include <herald/herald.h>

#include <stdio.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { entries = 3, most_values = 6 };
enum kind { notify, payload, payloadv };

static int rank;
static int ranks;
static const char* algorithm = "";

static void check(int holds, const char* condition, int line) {
  if (holds) return;
  printf("rank %d, %s, line %d: %s (last error: %s)\n", rank, algorithm, line, condition,
         herald_error_message());
  fflush(stdout);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

struct input {
  int receivers[entries];
  long values[most_values];
  size_t offsets[entries + 1];
};

static struct input input_of(int from) {
  const int next = (from + 1) % ranks;
  struct input made = {{next, 0, next}, {0}, {0, 2, 2, most_values}};
  for (int i = 0; i < most_values; ++i) made.values[i] = 100L * from + i;
  return made;
}

static void check_inbox(const herald_inbox* inbox, enum kind kind) {
  size_t count = 0;
  for (int from = 0; from < ranks; ++from) {
    const struct input theirs = input_of(from);
    for (size_t i = 0; i < entries; ++i) {
      if (theirs.receivers[i] != rank) continue;
      CHECK(count < inbox->count && inbox->senders[count] == from);
      ++count;
      if (kind == notify) break;
      const size_t first = kind == payload ? i : theirs.offsets[i];
      const size_t length = kind == payload ? 1 : theirs.offsets[i + 1] - first;
      const size_t* range = &inbox->offsets[count - 1];
      CHECK(range[1] - range[0] == length);
      CHECK(memcmp((long*)inbox->values + range[0], &theirs.values[first], length * sizeof(long)) == 0);
    }
  }
  CHECK(inbox->count == count);
}

static void test_blocking(herald_notifier* n) {
  const struct input in = input_of(rank);
  herald_inbox inbox = HERALD_INBOX_INIT;
  CHECK(herald_notify(n, in.receivers, entries, &inbox) == HERALD_OK);
  check_inbox(&inbox, notify);
  CHECK(herald_notify_payload(n, in.receivers, entries, in.values, sizeof(long), &inbox) == HERALD_OK);
  check_inbox(&inbox, payload);
  CHECK(herald_notify_payloadv(n, in.receivers, entries, in.values, sizeof(long), in.offsets, &inbox) ==
        HERALD_OK);
  check_inbox(&inbox, payloadv);
  herald_inbox_free(&inbox);
  CHECK(inbox.count == 0 && inbox.memory == NULL);
}

static void test_echo_and_silence(herald_notifier* n) {
  const struct input in = input_of(rank);
  herald_inbox inbox = HERALD_INBOX_INIT;
  CHECK(herald_notify_payloadv(n, in.receivers, entries, in.values, sizeof(long), in.offsets, &inbox) ==
        HERALD_OK);
  for (int trip = 0; trip < 2; ++trip) {
    CHECK(herald_notify_payloadv(n, inbox.senders, inbox.count, inbox.values, sizeof(long), inbox.offsets,
                                 &inbox) == HERALD_OK);
  }
  check_inbox(&inbox, payloadv);
  CHECK(herald_notify_payloadv(n, NULL, 0, NULL, sizeof(long), NULL, &inbox) == HERALD_OK);
  CHECK(inbox.count == 0 && inbox.offsets[0] == 0);
  herald_inbox_free(&inbox);
}

static void test_in_flight(herald_notifier* n) {
  const struct input in = input_of(rank);
  herald_request* requests[3];
  herald_request* dropped = NULL;
  CHECK(herald_start_notify(n, in.receivers, entries, &requests[notify]) == HERALD_OK);
  CHECK(herald_start_notify(n, in.receivers, entries, &dropped) == HERALD_OK);
  CHECK(herald_start_payload(n, in.receivers, entries, in.values, sizeof(long), &requests[payload]) ==
        HERALD_OK);
  CHECK(herald_start_payloadv(n, in.receivers, entries, in.values, sizeof(long), in.offsets,
                              &requests[payloadv]) == HERALD_OK);
  herald_request_free(&dropped);
  CHECK(dropped == NULL);
  for (int done = 0; !done;) CHECK(herald_test(requests[payload], &done) == HERALD_OK);

  herald_inbox inbox = HERALD_INBOX_INIT;
  for (int kind = payloadv; kind >= notify; --kind) {
    CHECK(herald_wait(&requests[kind], &inbox) == HERALD_OK && requests[kind] == NULL);
    check_inbox(&inbox, (enum kind)kind);
  }
  CHECK(herald_wait(&requests[notify], &inbox) == HERALD_BAD_INPUT);
  herald_inbox_free(&inbox);
}

static int blames_last_rank(herald_status status, const char* cause) {
  char culprit[32];
  sprintf(culprit, "rank %d", ranks - 1);
  return status == HERALD_BAD_INPUT && strstr(herald_error_message(), culprit) &&
         strstr(herald_error_message(), cause);
}

static void test_bad_input(herald_notifier* n) {
  const int bad = rank == ranks - 1;
  const struct input in = input_of(rank);
  const int* to = in.receivers;
  const size_t size = sizeof(long);
  const int far = bad ? 4321 : 0;
  const size_t huge[] = {0, bad ? (size_t)-1 : 1};
  herald_inbox inbox = HERALD_INBOX_INIT;
  CHECK(blames_last_rank(herald_notify(n, &far, 1, &inbox), "4321"));
  CHECK(blames_last_rank(herald_notify(n, bad ? NULL : to, 1, &inbox), "receivers is null"));
  CHECK(blames_last_rank(herald_notify(n, to, bad ? (size_t)-1 : 1, &inbox), "count"));
  CHECK(blames_last_rank(herald_notify_payload(n, to, 1, in.values, size, bad ? NULL : &inbox), "inbox"));
  CHECK(blames_last_rank(herald_notify_payload(n, to, 1, bad ? NULL : in.values, size, &inbox), "values"));
  CHECK(blames_last_rank(herald_notify_payload(n, to, 1, in.values, bad ? 0 : size, &inbox), "element_size"));
  CHECK(blames_last_rank(herald_notify_payloadv(n, to, 1, in.values, size, bad ? NULL : in.offsets, &inbox),
                         "offsets"));
  CHECK(blames_last_rank(herald_notify_payloadv(n, to, 1, in.values, size, huge, &inbox), "overflows"));
  CHECK(herald_notify(NULL, to, 1, &inbox) == HERALD_BAD_INPUT);

  herald_request* request = NULL;
  CHECK(herald_start_notify(n, &far, 1, &request) == HERALD_OK);
  CHECK(blames_last_rank(herald_wait(&request, &inbox), "4321") && request == NULL);
  herald_inbox_free(&inbox);
}

/* Every rank may send to both neighbours and to rank 0. */
static int claim_neighbours(void* fails, const int* receivers, size_t count,
                            herald_rank_list* extra_receivers, herald_rank_list* senders) {
  CHECK(count > 0 && receivers[0] == 0);
  herald_rank_list_add(extra_receivers, (rank + ranks - 1) % ranks);
  for (int from = 0; from < ranks; ++from) {
    if (rank == 0 || from == (rank + 1) % ranks || (from + 1) % ranks == rank)
      herald_rank_list_add(senders, from);
  }
  return *(int*)fails;
}

static void test_superset(void) {
  algorithm = "superset callback";
  herald_notifier* n = NULL;
  int fails = rank == ranks - 1 ? 77 : 0;
  CHECK(herald_create_superset(MPI_COMM_WORLD, claim_neighbours, &fails, 0, &n) == HERALD_OK);
  herald_inbox inbox = HERALD_INBOX_INIT;
  CHECK(blames_last_rank(herald_notify(n, input_of(rank).receivers, entries, &inbox), "77"));
  herald_inbox_free(&inbox);
  fails = 0;
  test_blocking(n);
  herald_destroy(&n);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  herald_notifier* n = NULL;
  for (size_t i = 0; herald_algorithm_name(i) != NULL; ++i) {
    algorithm = herald_algorithm_name(i);
    CHECK(herald_create(MPI_COMM_WORLD, algorithm, &n) == HERALD_OK);
    CHECK(herald_description(n)[0] != '\0');
    test_bad_input(n);
    test_blocking(n);
    test_echo_and_silence(n);
    test_in_flight(n);
    herald_destroy(&n);
    CHECK(n == NULL);
  }
  CHECK(strcmp(algorithm, "auto") == 0);
  test_superset();

  CHECK(herald_create(MPI_COMM_WORLD, rank == ranks - 1 ? "nbz" : "nbx", &n) == HERALD_BAD_INPUT);
  CHECK(n == NULL && strstr(herald_error_message(), "nbz"));
  CHECK(herald_default_notifier(MPI_COMM_WORLD, &n) == HERALD_OK);
  test_blocking(n);

  MPI_Finalize();
  herald_destroy(&n);
  return 0;
}
