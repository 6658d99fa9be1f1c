#pragma once

// A program that links allocations.cpp counts its calls of operator new. MPI allocates with malloc instead.

#include <cstddef>

namespace test {

std::size_t allocations();
std::size_t allocated_bytes();

}  // namespace test
