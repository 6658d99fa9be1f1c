/* Each rank starts some tokens, which go from rank to rank and count down. */

#include "check.h"

#include <string.h>

enum { tokens = 20, hops = 3 };
enum mistake { none, producer_fails, handler_fails, bad_receiver, null_item };

struct game {
  enum mistake mistake;
  int handled;
};

/* It ignores the status of its sends, which must not hide their failure. */
static int start_tokens(void* context, herald_queue* queue) {
  const enum mistake mistake = ((struct game*)context)->mistake;
  const int left = hops;
  for (int i = 0; i < tokens; ++i) {
    herald_queue_send(queue, mistake == bad_receiver ? -5 : (rank + 1) % ranks,
                      mistake == null_item ? NULL : &left, sizeof left);
  }
  return mistake == producer_fails ? 41 : 0;
}

static int pass_on(void* context, herald_queue* queue, int sender, const void* items, size_t count) {
  struct game* game = context;
  CHECK(sender == (rank + ranks - 1) % ranks);
  for (size_t i = 0; i < count; ++i) {
    const int left = ((const int*)items)[i] - 1;
    ++game->handled;
    if (left > 0 && herald_queue_send(queue, (rank + 1) % ranks, &left, sizeof left) != HERALD_OK) return 1;
  }
  return game->mistake == handler_fails ? 42 : 0;
}

void test_message_queue(herald_notifier* n) {
  const int bad = is_culprit();
  herald_queue* queue = NULL;
  CHECK(blames_last_rank(herald_queue_create(n, bad ? 0 : 4, 0, &queue), "item_size") && queue == NULL);
  CHECK_OK(herald_queue_create(n, sizeof(int), 8 * sizeof(int), &queue));
  CHECK(blames_last_rank(herald_queue_run(queue, NULL, bad ? NULL : pass_on, NULL), "handler is null"));

  const char* const causes[] = {"", "producer returned 41", "handler returned 42", "-5", "item is null"};
  for (int mistake = null_item; mistake >= none; --mistake) {
    CHECK(herald_queue_send(queue, 0, &rank, sizeof rank) == HERALD_BAD_INPUT);
    struct game game = {bad ? (enum mistake)mistake : none, 0};
    const herald_status status = herald_queue_run(queue, start_tokens, pass_on, &game);
    if (mistake == none) {
      CHECK(status == HERALD_OK && game.handled == tokens * hops);
    } else {
      CHECK(status == HERALD_BAD_INPUT && strstr(herald_error_message(), causes[mistake]));
    }
  }
  CHECK_OK(herald_queue_run(queue, NULL, pass_on, NULL));
  herald_queue_destroy(&queue);
}
