#pragma once

#include <herald/notifier.hpp>

#include "support/algorithms.hpp"
#include "support/world.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <string>

namespace test {

/// Any rank can replay what another drew.
inline std::minstd_rand random_of(int rank, int round) {
  return std::minstd_rand(1 + rank * 7919 + round * 104729);
}

inline bool is_last_rank() { return rank() == ranks() - 1; }

/// Checks that `call` throws an error that names the last rank, and the cause.
inline void check_blames_last_rank(const std::string& cause, const std::function<void()>& call) {
  CHECK_THROWS_WITH_AS(call(), doctest::Contains(("rank " + std::to_string(ranks() - 1)).c_str()),
                       herald::error);
  CHECK_THROWS_WITH_AS(call(), doctest::Contains(cause.c_str()), herald::error);
}

}  // namespace test
