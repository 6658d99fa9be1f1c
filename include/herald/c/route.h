#ifndef HERALD_C_ROUTE_H
#define HERALD_C_ROUTE_H

/* One destination per item, discovered once; then any number of arrays can travel there and back. */

#include <herald/c/inbox.h>
#include <herald/c/notifier.h>

#include <limits.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct herald_route herald_route;

/* The owner of an item that goes nowhere. */
#define HERALD_DROP INT_MIN

/* Collective. Item i will go to rank owners[i]. The route may outlive the notifier. */
HERALD_API herald_status herald_route_create(herald_notifier* notifier, const int* owners, size_t count,
                                             herald_route** route);

/* Local. Sets *route to null, and accepts that too. */
HERALD_API void herald_route_destroy(herald_route** route);

/* Moving data is collective, and the result may overlap the input. */

/* `arrived` has room for all that arrive. They come ordered by sender, then in the sender's order. */
HERALD_API herald_status herald_route_forward(herald_route* route, const void* items, size_t item_size,
                                              void* arrived);

/* Sends one answer for each arrived item back, into the original order. A dropped item gets zero bytes. */
HERALD_API herald_status herald_route_reverse(herald_route* route, const void* answers, size_t item_size,
                                              void* back);

/* Item i is elements offsets[i] up to offsets[i + 1]. Each arrives as one message. */
HERALD_API herald_status herald_route_forwardv(herald_route* route, const void* values, size_t element_size,
                                               const size_t* offsets, herald_inbox* arrived);

/* Message i of `back` answers item i, and its sender is owners[i]. A dropped item's is empty. */
HERALD_API herald_status herald_route_reversev(herald_route* route, const void* values, size_t element_size,
                                               const size_t* offsets, herald_inbox* back);

/* Takes the place of any of those four, as herald_refuse does. */
HERALD_API herald_status herald_route_refuse(herald_route* route, const char* cause);

/* A route's counts and lists. The arrays live as long as the route. */
typedef struct herald_route_info {
  size_t size;     /* Items here, dropped ones included. */
  size_t arrivals; /* Items that arrive here. */
  size_t receiver_count;
  const int* receivers; /* Ascending, each once. */
  size_t sender_count;
  const int* senders;            /* Likewise. */
  const size_t* arrival_offsets; /* Where each sender's items begin, and then `arrivals`. */
} herald_route_info;

/* Local. All zero for a null route. */
HERALD_API herald_route_info herald_route_describe(const herald_route* route);

#ifdef __cplusplus
}
#endif

#endif
