#pragma once

/* What the tests of the C API share. */

#include <herald/herald.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK((call) == HERALD_OK)

extern int rank;
extern int ranks;
extern const char* algorithm;

void check(int holds, const char* condition, const char* file, int line);

/* In tests of bad input, the last rank alone is at fault. */
int is_culprit(void);
int blames_last_rank(herald_status status, const char* cause);

void test_exchanges(herald_notifier* n);
void test_superset(void);
void test_outbox(herald_notifier* n);
void test_message_queue(herald_notifier* n);
void test_route(herald_notifier* n);
void test_directory(herald_notifier* n);
void test_halo(herald_notifier* n);
