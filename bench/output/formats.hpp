#pragma once

// docs/harness.md describes these formats.

#include "output/recorder.hpp"

#include <string>
#include <string_view>

namespace herald::bench {

std::string to_json(const run_results& run);
std::string to_csv(const run_results& run);
std::string to_junit(const run_results& run);

/// Read what `to_json` wrote. They throw `herald::error`, which calls the file by its `role`.
run_results read_results(const std::string& path, std::string_view role);
baseline read_baseline(const std::string& path);

/// With bytes that are not UTF-8, as a file name may have, replaced.
std::string valid_utf8(const std::string& text);

/// Escaped so that it stays text in XML and HTML, also between double quotes.
std::string markup_text(const std::string& text);

}  // namespace herald::bench
