/* Each rank has four items: for the next rank, for nobody, for itself, and for the next again. */

#include "check.h"

#include <string.h>

enum { items = 4, arrivals = 3 };

static void test_items(herald_route* route) {
  const int previous = (rank + ranks - 1) % ranks;
  long sent[items][2];
  long arrived[arrivals][2];
  long back[items][2];
  for (int i = 0; i < items; ++i) sent[i][0] = rank, sent[i][1] = i + 1;
  CHECK_OK(herald_route_forward(route, sent, sizeof sent[0], arrived));
  for (int i = 0; i < arrivals; ++i) {
    CHECK(arrived[i][0] == (arrived[i][1] == 3 ? rank : previous));
    CHECK(i == 0 || arrived[i - 1][0] * 10 + arrived[i - 1][1] < arrived[i][0] * 10 + arrived[i][1]);
  }

  memset(back, 1, sizeof back);
  CHECK_OK(herald_route_reverse(route, arrived, sizeof arrived[0], back));
  sent[1][0] = sent[1][1] = 0;
  CHECK(memcmp(back, sent, sizeof sent) == 0);
}

static void test_messages(herald_route* route, const int* owners) {
  const short values[] = {1, 2, 3, 4, 5, (short)rank};
  const size_t offsets[items + 1] = {0, 2, 3, 3, 6};
  herald_inbox in = HERALD_INBOX_INIT;
  CHECK_OK(herald_route_forwardv(route, values, sizeof(short), offsets, &in));
  CHECK(in.count == arrivals && in.offsets[arrivals] == 5);

  const short without_dropped[] = {1, 2, 4, 5, (short)rank};
  const size_t offsets_back[items + 1] = {0, 2, 2, 2, 5};
  CHECK_OK(herald_route_reversev(route, in.values, sizeof(short), in.offsets, &in));
  CHECK(in.count == items && memcmp(in.senders, owners, items * sizeof(int)) == 0);
  CHECK(memcmp(in.offsets, offsets_back, sizeof offsets_back) == 0);
  CHECK(memcmp(in.values, without_dropped, sizeof without_dropped) == 0);
  herald_inbox_free(&in);
}

static void test_bad_moves(herald_route* route) {
  const int bad = is_culprit();
  long room[items] = {0};
  const size_t size = sizeof(long);
  const size_t offsets[items + 1] = {0, 1, 2, 3, 4};
  herald_inbox in = HERALD_INBOX_INIT;
  CHECK(blames_last_rank(herald_route_forward(route, bad ? NULL : room, size, room), "values is null"));
  CHECK(blames_last_rank(herald_route_reverse(route, room, size, bad ? NULL : room), "result is null"));
  CHECK(blames_last_rank(herald_route_forward(route, room, bad ? 0 : size, room), "element_size"));
  CHECK(ranks == 1 || blames_last_rank(herald_route_forward(route, room, bad ? 2 : size, room), "differs"));
  CHECK(blames_last_rank(herald_route_forwardv(route, room, size, bad ? NULL : offsets, &in), "offsets"));
  CHECK(blames_last_rank(herald_route_forwardv(route, room, size, offsets, bad ? NULL : &in), "inbox"));
  CHECK(blames_last_rank(
      bad ? herald_route_refuse(route, NULL) : herald_route_forward(route, room, size, room), "refused"));
  CHECK(herald_route_forward(NULL, room, size, room) == HERALD_BAD_INPUT);
  herald_inbox_free(&in);
}

void test_route(herald_notifier* n) {
  const int next = (rank + 1) % ranks;
  const int owners[items] = {next, HERALD_DROP, rank, next};
  const int failed_search = is_culprit() ? -1 : 0;
  herald_route* route = NULL;
  CHECK(blames_last_rank(herald_route_create(n, &failed_search, 1, &route), "owner -1") && route == NULL);
  CHECK(blames_last_rank(herald_route_create(n, is_culprit() ? NULL : owners, items, &route),
                         "owners is null"));
  CHECK(blames_last_rank(herald_route_create(n, owners, items, is_culprit() ? NULL : &route), "place"));

  CHECK_OK(herald_route_create(n, owners, items, &route));
  const herald_route_info info = herald_route_describe(route);
  const size_t peers = ranks == 1 ? 1 : 2;
  CHECK(info.size == items && info.arrivals == arrivals);
  CHECK(info.receiver_count == peers && info.receivers[0] == (next < rank ? next : rank));
  CHECK(info.sender_count == peers && info.arrival_offsets[peers] == arrivals);
  CHECK(info.senders[0] == (rank == 0 ? 0 : rank - 1));

  test_bad_moves(route);
  test_items(route);
  test_messages(route, owners);
  herald_route_destroy(&route);
  CHECK(route == NULL && herald_route_describe(route).size == 0);
}
