#pragma once

#include <herald/notifier.hpp>

#include <doctest/doctest.h>

#include "support/skip.hpp"

#include <functional>
#include <string>
#include <vector>

namespace test {

using notifier_test = std::function<void(herald::notifier&)>;

inline void for_each_algorithm(const std::function<void(const herald::algorithm&)>& body,
                               const std::vector<std::string>& names = herald::algorithm_names()) {
  for (const std::string& name : names) {
    INFO("algorithm ", name);
    body(herald::parse_algorithm(name));
  }
}

/// Runs `body` with a new notifier of each algorithm.
inline void under_every_algorithm(const notifier_test& body, MPI_Comm comm = MPI_COMM_WORLD,
                                  const herald::options& settings = {},
                                  const std::vector<std::string>& names = herald::algorithm_names()) {
  const auto with_notifier = [&](const herald::algorithm& choice) {
    herald::notifier n{comm, choice, settings};
    body(n);
  };
  for_each_algorithm(with_notifier, names);
}

}  // namespace test
