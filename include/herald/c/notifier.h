#ifndef HERALD_C_NOTIFIER_H
#define HERALD_C_NOTIFIER_H

/* Making a notifier, and choosing its algorithm. */

#include <herald/c/status.h>

#include <mpi.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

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

/* The same three, for a Fortran communicator: an integer handle, or the MPI_VAL of a type(MPI_Comm). */
HERALD_API herald_status herald_create_f(MPI_Fint comm, const char* algorithm, herald_notifier** notifier);
HERALD_API herald_status herald_default_notifier_f(MPI_Fint comm, herald_notifier** notifier);
HERALD_API herald_status herald_create_superset_f(MPI_Fint comm, herald_superset_callback callback,
                                                  void* context, int trusted, herald_notifier** notifier);

#ifdef __cplusplus
}
#endif

#endif
