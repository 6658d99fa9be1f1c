#pragma once

/* Every header starts here. A missing file is the only error that stops a compiler before hundreds more. */
#if defined(__cplusplus) && __cplusplus < 202002L && !defined(HERALD_C_INTERFACE)
#include <herald needs C++20, so compile with -std=c++20>
#endif

/* The shared library hides every symbol without this mark. */
#define HERALD_API __attribute__((visibility("default")))
