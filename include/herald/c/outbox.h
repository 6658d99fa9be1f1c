#ifndef HERALD_C_OUTBOX_H
#define HERALD_C_OUTBOX_H

/* One growing message per receiver, filled in any order. Only herald_outbox_send is collective. */

#include <herald/c/inbox.h>
#include <herald/c/notifier.h>
#include <herald/detail/cursors.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct herald_outbox herald_outbox;

HERALD_API herald_status herald_outbox_create(size_t element_size, herald_outbox** outbox);

/* Sets *outbox to null, and accepts that too. */
HERALD_API void herald_outbox_destroy(herald_outbox** outbox);

/* The part of herald_outbox_push that is not inline. By itself it does the same. */
HERALD_API herald_status herald_outbox_push_slowly(herald_outbox* outbox, int receiver, const void* value,
                                                   size_t size);

/* Appends one element to the receiver's message. `size` is the outbox's element size. */
static inline herald_status herald_outbox_push(herald_outbox* outbox, int receiver, const void* value,
                                               size_t size) {
  if (herald_handle_pushes_quickly(outbox, receiver, value, size)) return HERALD_OK;
  return herald_outbox_push_slowly(outbox, receiver, value, size);
}

/* Appending nothing still makes a message. `values` must not lie in this outbox. */
HERALD_API herald_status herald_outbox_append(herald_outbox* outbox, int receiver, const void* values,
                                              size_t count);

/* Appends `count` elements for the caller to write, before the outbox next changes. Null if it fails. */
HERALD_API void* herald_outbox_extend(herald_outbox* outbox, int receiver, size_t count);

/* Delivers the messages in one herald_notify_payloadv, and empties the outbox unless that fails. */
HERALD_API herald_status herald_outbox_send(herald_outbox* outbox, herald_notifier* notifier,
                                            herald_inbox* inbox);

/* Discards all messages. */
HERALD_API void herald_outbox_clear(herald_outbox* outbox);

/* The number of messages. */
HERALD_API size_t herald_outbox_size(const herald_outbox* outbox);

#ifdef __cplusplus
}
#endif

#endif
