#ifndef HERALD_MPI_ABORT_JOB_H
#define HERALD_MPI_ABORT_JOB_H

#include <mpi.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* For a rank that has just printed why. MPICH's launcher drops what is still in the pipe when it hears of an
 * abort, so this waits up to 100 ms for it to be read. */
static inline void abort_job(MPI_Comm comm, int status) {
  int unread = 0;
  for (int tries = 0; tries < 100 && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0; ++tries)
    poll(NULL, 0, 1); /* NOLINT(modernize-use-nullptr) */
  MPI_Abort(comm, status);
}

#endif
