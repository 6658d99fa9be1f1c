#ifndef HERALD_DETAIL_CURSORS_H
#define HERALD_DETAIL_CURSORS_H

/* How an outbox or a queue finds the place for one more item. It is C, so that both languages inline it. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* One receiver's message, and the free room after it. Unused if `begin` is null. */
typedef struct herald_cursor {
  char* begin;
  char* next;
  char* end;
  int receiver;
  uint32_t index; /* Among the receivers. */
} herald_cursor;

enum { herald_few_cursors = 32 };

/* By the low bits of their receiver: all in `few` until two want one place, then all in `many`. */
typedef struct herald_cursors {
  herald_cursor few[herald_few_cursors];
  herald_cursor* many;
  unsigned mask;
  size_t element_size;
} herald_cursors;

static inline bool herald_has_room(const herald_cursor* message, int receiver, size_t bytes) {
  return __builtin_expect(message->receiver == receiver && bytes < (size_t)(message->end - message->next), 1);
}

/* The receiver's cursor, if it is at hand and has more than `bytes` of room. */
static inline herald_cursor* herald_cursor_with_room(herald_cursors* all, int receiver, size_t bytes) {
  herald_cursor* found = &all->few[(unsigned)receiver % herald_few_cursors];
  if (herald_has_room(found, receiver, bytes)) return found;
  found = &all->many[(unsigned)receiver & all->mask];
  return herald_has_room(found, receiver, bytes) ? found : NULL; /* NOLINT(modernize-use-nullptr) */
}

/* False if it takes more than a copy. */
static inline bool herald_push_quickly(herald_cursors* all, int receiver, const void* item, size_t size) {
  herald_cursor* const found = herald_cursor_with_room(all, receiver, size);
  if (!found) return false;
  found->next += size;
  memcpy(found->next - size, item, size);
  return true;
}

/* The same for a C handle, which starts with its cursors, and for arguments that may be bad. */
static inline bool herald_handle_pushes_quickly(void* handle, int receiver, const void* item, size_t size) {
  herald_cursors* const all = (herald_cursors*)handle;
  return all && item && size == all->element_size && herald_push_quickly(all, receiver, item, size);
}

#endif
