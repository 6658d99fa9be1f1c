#pragma once

#include <herald/collectives.hpp>

#include "support/algorithms.hpp"
#include "support/world.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace test {

using words = std::vector<std::uint64_t>;

// For long data: a schedule depends on the algorithm only through whether that knows the machine.
inline void under_both_kinds(const notifier_test& body) {
  under_every_algorithm(body, MPI_COMM_WORLD, {}, {"auto", "nbx"});
}

inline std::set<int> some_roots() { return {0, ranks() / 2, ranks() - 1}; }

// Words `first` up to `first + count` of the endless input of a rank.
inline words input_of(int rank, std::size_t count, std::size_t first = 0) {
  words values(count);
  std::uint64_t* const data = values.data();
  for (std::size_t i = 0; i < count; ++i) data[i] = (first + i) * 0x9E3779B97F4A7C15U + rank + 1;
  return values;
}

inline words joined(const std::function<words(int rank)>& part) {
  words all;
  for (int rank = 0; rank < ranks(); ++rank) {
    const words next = part(rank);
    all.insert(all.end(), next.begin(), next.end());
  }
  return all;
}

template <class A, class B>
bool same_bits(const A& a, const B& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(a[0])) == 0);
}

}  // namespace test
