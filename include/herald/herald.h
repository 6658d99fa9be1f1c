#ifndef HERALD_HERALD_H
#define HERALD_HERALD_H

/* herald for C99. Each rank knows whom it sends to; herald finds who sends to it, and delivers the data.
 *
 * The contract is that of the C++ calls, with a status in place of an exception: bad input on one rank
 * gives HERALD_BAD_INPUT on all, and the next call works. docs/c-api.md has the details. */

#define HERALD_C_INTERFACE /* Any version of C++ may include this header. */
#include <herald/detail/export.h>

#include <mpi.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum herald_status {
  HERALD_OK = 0,
  HERALD_BAD_INPUT = 1,
  HERALD_NO_MEMORY = 2, /* On this rank only, */
  HERALD_FAILED = 3     /* as is this. */
} herald_status;

/* Why this thread's latest failed call failed. Never null; valid until its next failure. */
HERALD_API const char* herald_error_message(void);

/* Notifiers */

typedef struct herald_notifier herald_notifier;

/* Collective. `algorithm` is a name such as "nbx" or "nary:4,8,16"; null means "auto". */
HERALD_API herald_status herald_create(MPI_Comm comm, const char* algorithm, herald_notifier** notifier);

/* A handle on the "auto" notifier that lives as long as `comm`. Collective only the first time. */
HERALD_API herald_status herald_default_notifier(MPI_Comm comm, herald_notifier** notifier);

/* The algorithms' names, from index 0, and null after the last. Needs no MPI. */
HERALD_API const char* herald_algorithm_name(size_t index);

/* Local. Sets *notifier to null, and accepts that too. */
HERALD_API void herald_destroy(herald_notifier** notifier);

/* What really runs. Valid until the next such call on this notifier. */
HERALD_API const char* herald_description(herald_notifier* notifier);

/* Given this rank's receivers (ascending, distinct), a superset callback adds the further ranks that expect
 * to hear from it, and every rank that it expects to hear from. Returning non-zero is bad input. */
typedef struct herald_rank_list herald_rank_list;
typedef int (*herald_superset_callback)(void* context, const int* receivers, size_t count,
                                        herald_rank_list* extra_receivers, herald_rank_list* senders);
HERALD_API herald_status herald_rank_list_add(herald_rank_list* list, int rank);

/* Collective. A non-zero `trusted` drops the global check: bad input then reaches neighbours only. */
HERALD_API herald_status herald_create_superset(MPI_Comm comm, herald_superset_callback callback,
                                                void* context, int trusted, herald_notifier** notifier);

/* Results */

/* Start with HERALD_INBOX_INIT. Each call that fills an inbox reuses its memory, and may read from it. */
typedef struct herald_inbox {
  size_t count;          /* Messages; after a notify, senders. */
  const int* senders;    /* Ascending. */
  const size_t* offsets; /* count + 1 of them, in elements. Null after a notify, */
  void* values;          /* as is this. */
  struct herald_inbox_memory* memory;
} herald_inbox;

#define HERALD_INBOX_INIT {0, NULL, NULL, NULL, NULL}

/* Local. Leaves the inbox empty, and ready for use. */
HERALD_API void herald_inbox_free(herald_inbox* inbox);

/* Blocking calls, all collective. `receivers` has `count` entries, in any order, with repeats or not. */

/* Finds the ranks that named this one, each once. */
HERALD_API herald_status herald_notify(herald_notifier* notifier, const int* receivers, size_t count,
                                       herald_inbox* inbox);

/* Sends one element to each entry of `receivers`. */
HERALD_API herald_status herald_notify_payload(herald_notifier* notifier, const int* receivers, size_t count,
                                               const void* values, size_t element_size, herald_inbox* inbox);

/* Sends elements offsets[i] up to offsets[i + 1] to receivers[i]. */
HERALD_API herald_status herald_notify_payloadv(herald_notifier* notifier, const int* receivers, size_t count,
                                                const void* values, size_t element_size,
                                                const size_t* offsets, herald_inbox* inbox);

/* Non-blocking calls. Keep their arrays alive and unchanged until the request is done, waited for or freed.
 * Bad input is reported by herald_wait. */

typedef struct herald_request herald_request;

HERALD_API herald_status herald_start_notify(herald_notifier* notifier, const int* receivers, size_t count,
                                             herald_request** request);
HERALD_API herald_status herald_start_payload(herald_notifier* notifier, const int* receivers, size_t count,
                                              const void* values, size_t element_size,
                                              herald_request** request);
HERALD_API herald_status herald_start_payloadv(herald_notifier* notifier, const int* receivers, size_t count,
                                               const void* values, size_t element_size, const size_t* offsets,
                                               herald_request** request);

/* Advances the call, and says whether herald_wait would return at once. */
HERALD_API herald_status herald_test(herald_request* request, int* done);

/* Finishes the call, frees the request and sets it to null. */
HERALD_API herald_status herald_wait(herald_request** request, herald_inbox* inbox);

/* Like herald_wait, but discards the result. Accepts a null request. */
HERALD_API void herald_request_free(herald_request** request);

#ifdef __cplusplus
}
#endif

#endif
