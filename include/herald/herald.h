#ifndef HERALD_HERALD_H
#define HERALD_HERALD_H

/* herald for C99. Each rank knows whom it sends to; herald finds who sends to it, and delivers the data.
 *
 * The contract is that of the C++ calls, with a status in place of an exception: bad input on one rank
 * gives HERALD_BAD_INPUT on all, and the next call works. docs/c-api.md has the details. */

#include <herald/c/directory.h>
#include <herald/c/exchange.h>
#include <herald/c/halo.h>
#include <herald/c/inbox.h>
#include <herald/c/message_queue.h>
#include <herald/c/notifier.h>
#include <herald/c/outbox.h>
#include <herald/c/route.h>
#include <herald/c/status.h>

#endif
