#pragma once

#include <string>
#include <vector>

namespace herald::bench {

/// `herald report`: result files as one HTML page that needs no network and no scripts.
struct report_settings {
  std::vector<std::string> results;
  std::string output = "herald-report.html";
};

int run(const report_settings& settings);

}  // namespace herald::bench
