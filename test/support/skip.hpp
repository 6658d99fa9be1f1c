#pragma once

#include <doctest/doctest.h>

/// Ends a test that does not apply to this launch. The runner counts the message as a skipped test.
#define SKIP_UNLESS(applies)                \
  if (!(applies)) {                         \
    MESSAGE("skipped: it needs " #applies); \
    return;                                 \
  }
