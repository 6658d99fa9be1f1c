#pragma once

// docs/harness.md describes these formats.

#include "output/run_results.hpp"

#include <string>
#include <string_view>

namespace herald::bench {

std::string to_json(const run_results& run);
std::string to_csv(const run_results& run);
std::string to_junit(const run_results& run);

/// Reads what `to_json` wrote. Throws `herald::error`, which calls the file by its `role`.
run_results read_results(const std::string& path, std::string_view role);

}  // namespace herald::bench
