#include "check.h"

#include <string.h>

enum { longest = 20, pushes = 100 };

/* Enough elements to outgrow the first block, in each size that is copied in its own way. */
static void test_element_size(herald_notifier* n, size_t size) {
  const int next = (rank + 1) % ranks;
  unsigned char sent[(pushes + 3) * longest];
  for (size_t i = 0; i < sizeof sent; ++i) sent[i] = (unsigned char)(i % 251);

  herald_outbox* outbox = NULL;
  herald_inbox in = HERALD_INBOX_INIT;
  CHECK_OK(herald_outbox_create(size, &outbox));
  for (size_t i = 0; i < pushes; ++i) CHECK_OK(herald_outbox_push(outbox, next, sent + i * size, size));
  CHECK_OK(herald_outbox_append(outbox, next, sent + pushes * size, 2));
  memcpy(herald_outbox_extend(outbox, next, 1), sent + (pushes + 2) * size, size);
  CHECK(herald_outbox_size(outbox) == 1);

  CHECK_OK(herald_outbox_send(outbox, n, &in));
  CHECK(in.count == 1 && in.senders[0] == (rank + ranks - 1) % ranks && in.offsets[1] == pushes + 3);
  CHECK(memcmp(in.values, sent, (pushes + 3) * size) == 0 && herald_outbox_size(outbox) == 0);
  herald_inbox_free(&in);
  herald_outbox_destroy(&outbox);
}

void test_outbox(herald_notifier* n) {
  for (size_t size = 1; size <= longest; ++size) test_element_size(n, size);

  const int bad = is_culprit();
  herald_outbox* outbox = NULL;
  herald_inbox in = HERALD_INBOX_INIT;
  CHECK(herald_outbox_create(0, &outbox) == HERALD_BAD_INPUT && outbox == NULL);
  CHECK_OK(herald_outbox_create(sizeof rank, &outbox));
  CHECK(herald_outbox_push(outbox, 0, NULL, sizeof rank) == HERALD_BAD_INPUT);
  CHECK(herald_outbox_push(outbox, 0, &rank, 3) == HERALD_BAD_INPUT &&
        strstr(herald_error_message(), "3 bytes"));
  CHECK(herald_outbox_push(NULL, 0, &rank, sizeof rank) == HERALD_BAD_INPUT);
  CHECK(herald_outbox_extend(outbox, 0, SIZE_MAX) == NULL && strstr(herald_error_message(), "cannot grow"));
  CHECK(blames_last_rank(herald_outbox_send(bad ? NULL : outbox, n, &in), "outbox is null"));
  CHECK(blames_last_rank(herald_outbox_send(outbox, n, bad ? NULL : &in), "inbox is null"));

  CHECK_OK(herald_outbox_append(outbox, bad ? -5 : 0, NULL, 0));
  CHECK(blames_last_rank(herald_outbox_send(outbox, n, &in), "-5") && herald_outbox_size(outbox) == 1);
  herald_outbox_clear(outbox);
  CHECK(herald_outbox_send(outbox, n, &in) == HERALD_OK && in.count == 0);
  herald_inbox_free(&in);
  herald_outbox_destroy(&outbox);
}
