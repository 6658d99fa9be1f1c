#ifndef HERALD_C_INBOX_H
#define HERALD_C_INBOX_H

/* The messages that a call delivered. */

#include <herald/c/status.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Start with HERALD_INBOX_INIT. Each call that fills an inbox reuses its memory, and may read from it. */
typedef struct herald_inbox {
  size_t count;                       /* Messages; after a notify, senders. */
  const int* senders;                 /* Ascending. */
  const size_t* offsets;              /* count + 1 of them, in elements. Null after a notify, */
  void* values;                       /* as is this. */
  struct herald_inbox_memory* memory; /* Owns the three arrays. Only herald reads or writes it. */
} herald_inbox;

#define HERALD_INBOX_INIT {0, NULL, NULL, NULL, NULL}

/* Local. Leaves the inbox empty, and ready for use. */
HERALD_API void herald_inbox_free(herald_inbox* inbox);

#ifdef __cplusplus
}
#endif

#endif
