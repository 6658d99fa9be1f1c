#pragma once

// docs/harness.md describes these formats.

#include "output/recorder.hpp"

#include <string>

namespace herald::bench {

std::string to_json(const run_results& run);
std::string to_csv(const run_results& run);
std::string to_junit(const run_results& run);

/// Reads what `to_json` wrote. Throws `herald::error`.
baseline read_baseline(const std::string& path);

/// With bytes that are not UTF-8, as a file name may have, replaced.
std::string valid_utf8(const std::string& text);

}  // namespace herald::bench
