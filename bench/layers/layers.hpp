#pragma once

// `herald layers`: the calls built on the notifier, each beside what a code would use without it.

#include "output/recorder.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace herald::bench {

std::vector<std::string> layer_names();

struct layers_settings {
  std::vector<std::string> benchmarks = layer_names();
  std::vector<std::size_t> items{10, 100, 1'000, 10'000, 100'000, 1'000'000};
  int repetitions = 9;
  std::uint64_t seed = 1;
  output_settings output;
};

int run(const layers_settings& settings);

}  // namespace herald::bench
