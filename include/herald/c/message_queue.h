#ifndef HERALD_C_MESSAGE_QUEUE_H
#define HERALD_C_MESSAGE_QUEUE_H

/* Delivers small items to a handler on their receiver, which may send more, until none is left. */

#include <herald/c/notifier.h>
#include <herald/detail/cursors.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct herald_queue herald_queue;

/* Collective. The producer pauses for a round once it holds `buffer_bytes` for one receiver; 0 picks the
 * default. The queue may outlive the notifier. */
HERALD_API herald_status herald_queue_create(herald_notifier* notifier, size_t item_size, size_t buffer_bytes,
                                             herald_queue** queue);

/* Local, and not during a run. Sets *queue to null, and accepts that too. */
HERALD_API void herald_queue_destroy(herald_queue** queue);

/* Either may send, and returns non-zero to end the run on every rank. A handler gets one or more items from
 * one sender, in the order in which they were sent. */
typedef int (*herald_producer)(void* context, herald_queue* queue);
typedef int (*herald_handler)(void* context, herald_queue* queue, int sender, const void* items,
                              size_t count);

/* Collective. Calls `produce` once, unless it is null, and `handle` until no item is left on any rank. After
 * a failure, the items that were not yet handled are dropped, and the queue works again. */
HERALD_API herald_status herald_queue_run(herald_queue* queue, herald_producer produce, herald_handler handle,
                                          void* context);

/* The part of herald_queue_send that is not inline. By itself it does the same. */
HERALD_API herald_status herald_queue_send_slowly(herald_queue* queue, int receiver, const void* item,
                                                  size_t size);

/* For the producer and the handler. In the producer, it may run the handler before it returns. `size` is the
 * queue's item size. If it fails, so does the run. */
static inline herald_status herald_queue_send(herald_queue* queue, int receiver, const void* item,
                                              size_t size) {
  if (herald_handle_pushes_quickly(queue, receiver, item, size)) return HERALD_OK;
  return herald_queue_send_slowly(queue, receiver, item, size);
}

#ifdef __cplusplus
}
#endif

#endif
