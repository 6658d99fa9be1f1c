/* Supplies libsc's sc_notify from herald. p4est finds that function through the dynamic linker, so linking
 * this library first, or preloading it, is all that a program needs. HERALD_ALGORITHM picks the algorithm. */

#include <herald/herald.h>

#include "mpi/abort_job.h"

#include <sc_notify.h>
#include <stdio.h>
#include <string.h>

HERALD_API int sc_notify(int* receivers, int num_receivers, int* senders, int* num_senders, MPI_Comm comm) {
  herald_notifier* notifier = NULL;
  herald_inbox found = HERALD_INBOX_INIT;
  if (herald_default_notifier(comm, &notifier) != HERALD_OK ||
      herald_notify(notifier, receivers, (size_t)num_receivers, &found) != HERALD_OK) {
    fprintf(stderr, "sc_notify: %s\n", herald_error_message());
    abort_job(comm, 1); /* As libsc does: its callers expect success. */
  }

  *num_senders = (int)found.count;
  if (found.count > 0) memcpy(senders, found.senders, found.count * sizeof *senders);
  herald_inbox_free(&found);
  herald_destroy(&notifier);
  return MPI_SUCCESS;
}
