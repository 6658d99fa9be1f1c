#include <herald/herald.h>

#include <stdio.h>

int main(void) {
  for (size_t i = 0; herald_algorithm_name(i) != NULL; ++i) puts(herald_algorithm_name(i));
  return 0;
}
