#ifndef HERALD_C_HALO_H
#define HERALD_C_HALO_H

/* Ghost exchange: discovers once who holds copies of whose entries, for any number of exchanges. */

#include <herald/c/notifier.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct herald_halo herald_halo;

/* Collective. Ghost i is a copy of entry indices[i] of rank owners[i]. The halo may outlive the notifier. */
HERALD_API herald_status herald_halo_create(herald_notifier* notifier, size_t owned_count, const int* owners,
                                            const int64_t* indices, size_t ghost_count, herald_halo** halo);

/* Collective. Ghost i is a copy of the entry, on any rank, whose id is ghost_ids[i]. */
HERALD_API herald_status herald_halo_from_ids(herald_notifier* notifier, const uint64_t* owned_ids,
                                              size_t owned_count, const uint64_t* ghost_ids,
                                              size_t ghost_count, herald_halo** halo);

/* Local. Sets *halo to null, and accepts that too. */
HERALD_API void herald_halo_destroy(herald_halo** halo);

/* All ranks start a halo's exchanges in the same order, but each waits only for its own neighbours. So bad
 * input is reported on its rank, and on those that expect data from it. */

/* Copies each owned entry to its ghosts. */
HERALD_API herald_status herald_halo_update(herald_halo* halo, const void* owned, void* ghosts,
                                            size_t entry_size);

typedef enum herald_type {
  HERALD_INT8 = 1,
  HERALD_INT16,
  HERALD_INT32,
  HERALD_INT64,
  HERALD_UINT8,
  HERALD_UINT16,
  HERALD_UINT32,
  HERALD_UINT64,
  HERALD_FLOAT,
  HERALD_DOUBLE,
  HERALD_FLOAT_COMPLEX,
  HERALD_DOUBLE_COMPLEX
} herald_type;

/* Integers wrap round, and a NaN wins a minimum or a maximum. Complex numbers have neither. */
typedef enum herald_op { HERALD_SUM = 1, HERALD_PRODUCT, HERALD_MIN, HERALD_MAX } herald_op;

/* Folds each ghost into its owner: by rank, and on one rank in the order of its ghosts. An entry has `width`
 * values. */
HERALD_API herald_status herald_halo_accumulate(herald_halo* halo, const void* ghosts, void* owned,
                                                herald_type type, size_t width, herald_op op);

/* The same, by a function that folds one ghost entry into one owned entry. */
typedef void (*herald_fold)(void* context, void* owned_entry, const void* ghost_entry);
HERALD_API herald_status herald_halo_accumulate_with(herald_halo* halo, const void* ghosts, void* owned,
                                                     size_t entry_size, herald_fold fold, void* context);

/* The non-blocking forms. They read the input before they return. The output is written by herald_halo_test
 * or herald_halo_wait, and bad input is reported by the latter. */
typedef struct herald_halo_request herald_halo_request;

HERALD_API herald_status herald_halo_start_update(herald_halo* halo, const void* owned, void* ghosts,
                                                  size_t entry_size, herald_halo_request** request);
HERALD_API herald_status herald_halo_start_accumulate(herald_halo* halo, const void* ghosts, void* owned,
                                                      herald_type type, size_t width, herald_op op,
                                                      herald_halo_request** request);
HERALD_API herald_status herald_halo_start_accumulate_with(herald_halo* halo, const void* ghosts, void* owned,
                                                           size_t entry_size, herald_fold fold, void* context,
                                                           herald_halo_request** request);

/* Finishes the exchange if that takes no waiting, and says whether it did. The request still needs its wait.
 */
HERALD_API herald_status herald_halo_test(herald_halo_request* request, int* done);

/* Finishes the exchange, frees the request and sets it to null. */
HERALD_API herald_status herald_halo_wait(herald_halo_request** request);

/* Takes the place of an update, or else of an accumulation, as herald_refuse does. With a place for a
 * request, it is non-blocking. */
HERALD_API herald_status herald_halo_refuse(herald_halo* halo, int is_update, const char* cause,
                                            herald_halo_request** request);

/* A halo's counts and neighbours. The arrays live as long as the halo. */
typedef struct herald_halo_info {
  size_t owned_count;
  size_t ghost_count;
  size_t receiver_count;
  const int* receivers; /* Of an update from here, ascending. */
  size_t sender_count;
  const int* senders; /* Of an update here, likewise. */
} herald_halo_info;

/* Local. All zero for a null halo. */
HERALD_API herald_halo_info herald_halo_describe(const herald_halo* halo);

#ifdef __cplusplus
}
#endif

#endif
