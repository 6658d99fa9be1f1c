#pragma once

/* The shared library hides every symbol without this mark. */
#define HERALD_API __attribute__((visibility("default")))
