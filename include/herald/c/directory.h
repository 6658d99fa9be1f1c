#ifndef HERALD_C_DIRECTORY_H
#define HERALD_C_DIRECTORY_H

/* A map from 64-bit ids to values of one size, spread over the ranks by a hash of the id. */

#include <herald/c/notifier.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct herald_directory herald_directory;

/* Collective. `missing` is the value that is found for an id with no entry; null means zero bytes. Rank 0's
 * counts. The directory may outlive the notifier. */
HERALD_API herald_status herald_directory_create(herald_notifier* notifier, const void* missing,
                                                 size_t value_size, herald_directory** directory);

/* Local. Sets *directory to null, and accepts that too. */
HERALD_API void herald_directory_destroy(herald_directory** directory);

/* These are collective. Any rank may name any id, any number of times. Entries take effect in rank order,
 * then in list order. */

/* Adds the ids that are missing. Of several values for one id, the first stays. */
HERALD_API herald_status herald_directory_insert(herald_directory* directory, const uint64_t* ids,
                                                 size_t count, const void* values);

/* Sets the ids' values, adding those that are missing. Of several values for one id, the last stays. */
HERALD_API herald_status herald_directory_update(herald_directory* directory, const uint64_t* ids,
                                                 size_t count, const void* values);

/* Removes the ids that are present. */
HERALD_API herald_status herald_directory_erase(herald_directory* directory, const uint64_t* ids,
                                                size_t count);

/* Writes one value for each id, in the same order. */
HERALD_API herald_status herald_directory_find(herald_directory* directory, const uint64_t* ids, size_t count,
                                               void* values);

/* Takes the place of any of those four, as herald_refuse does. */
HERALD_API herald_status herald_directory_refuse(herald_directory* directory, const char* cause);

/* Local. The entries that this rank holds; 0 for a null directory. */
HERALD_API size_t herald_directory_local_size(const herald_directory* directory);

#ifdef __cplusplus
}
#endif

#endif
