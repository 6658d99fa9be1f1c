/* The three calls. Rank r names r + 1 twice, and rank 0 in between. */

#include "check.h"

#include <string.h>

enum { entries = 3, most_values = 6 };
enum kind { notify, payload, payloadv };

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

static void test_bad_input(herald_notifier* n) {
  const int bad = is_culprit();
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
  CHECK(blames_last_rank(bad ? herald_refuse(n, to, 1, "my own cause") : herald_notify(n, to, 1, &inbox),
                         "my own cause"));
  CHECK(herald_notify(NULL, to, 1, &inbox) == HERALD_BAD_INPUT);

  herald_request* request = NULL;
  CHECK(herald_start_notify(n, &far, 1, &request) == HERALD_OK);
  CHECK(blames_last_rank(herald_wait(&request, &inbox), "4321") && request == NULL);
  herald_inbox_free(&inbox);
}

void test_exchanges(herald_notifier* n) {
  test_bad_input(n);
  test_blocking(n);
  test_echo_and_silence(n);
  test_in_flight(n);
}

/* Each rank sends to the next, and to nobody else. */
static int claim_previous(void* context, const int* receivers, size_t count,
                          herald_rank_list* extra_receivers, herald_rank_list* senders) {
  (void)context, (void)receivers, (void)count, (void)extra_receivers;
  return herald_rank_list_add(senders, (rank + ranks - 1) % ranks);
}

/* With no global step, a receiver hears of a fault only from the rank that it waits for. */
static void test_trusted_fault(void) {
  herald_notifier* n = NULL;
  herald_inbox inbox = HERALD_INBOX_INIT;
  const int next = (rank + 1) % ranks;
  CHECK_OK(herald_create_superset(MPI_COMM_WORLD, claim_previous, NULL, 1, &n));
  const herald_status status =
      herald_notify_payload(n, &next, 1, is_culprit() ? NULL : &rank, sizeof rank, &inbox);
  CHECK(status == (is_culprit() || rank == 0 ? HERALD_BAD_INPUT : HERALD_OK));
  herald_inbox_free(&inbox);
  herald_destroy(&n);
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

void test_superset(void) {
  algorithm = "superset callback";
  herald_notifier* n = NULL;
  int fails = is_culprit() ? 77 : 0;
  CHECK(herald_create_superset(MPI_COMM_WORLD, claim_neighbours, &fails, 0, &n) == HERALD_OK);
  herald_inbox inbox = HERALD_INBOX_INIT;
  CHECK(blames_last_rank(herald_notify(n, input_of(rank).receivers, entries, &inbox), "77"));
  herald_inbox_free(&inbox);
  fails = 0;
  test_blocking(n);
  herald_destroy(&n);
  test_trusted_fault();
}
