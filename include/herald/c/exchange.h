#ifndef HERALD_C_EXCHANGE_H
#define HERALD_C_EXCHANGE_H

/* The three calls, blocking and non-blocking. */

#include <herald/c/inbox.h>
#include <herald/c/notifier.h>

#ifdef __cplusplus
extern "C" {
#endif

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

/* Takes the place of any of the three on a rank that has found its own input bad. The call then fails on
 * every rank, with `cause` in its message. Only a trusted superset needs the receivers. */
HERALD_API herald_status herald_refuse(herald_notifier* notifier, const int* receivers, size_t count,
                                       const char* cause);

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
