#pragma once

#include "report/timings.hpp"

#include <span>
#include <string>

namespace herald::bench::report {

/// The whole HTML page. Throws `herald::error` if gnuplot is missing or fails.
std::string page(std::span<const named_run> runs);

}  // namespace herald::bench::report
