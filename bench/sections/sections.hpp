#pragma once

#include <cstddef>
#include <vector>

#include "output/recorder.hpp"

namespace herald::bench {

/// `herald sections`: what typed messages cost beside plain copies. No message leaves its rank.
struct sections_settings {
  std::vector<std::size_t> sizes{64, 1 << 10, 4 << 10, 16 << 10, 256 << 10, 4 << 20};  ///< Of one section.
  output_settings output;
};

int run(const sections_settings& settings);

}  // namespace herald::bench
