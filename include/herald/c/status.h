#ifndef HERALD_C_STATUS_H
#define HERALD_C_STATUS_H

/* How a call reports its outcome. */

#define HERALD_C_INTERFACE /* Any version of C++ may include this header. */
#include <herald/detail/export.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum herald_status {
  HERALD_OK = 0,
  HERALD_BAD_INPUT = 1, /* From a collective call, on every rank. */
  HERALD_NO_MEMORY = 2, /* From a local call. A collective call that runs out of memory ends the job. */
  HERALD_FAILED = 3     /* Anything else, on this rank only. */
} herald_status;

/* Why this thread's latest failed call failed. Never null; valid until its next failure. */
HERALD_API const char* herald_error_message(void);

#ifdef __cplusplus
}
#endif

#endif
