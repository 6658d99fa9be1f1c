#pragma once

#include "output/recorder.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace herald::bench {

/// The options of `herald collectives`.
struct collectives_settings {
  std::vector<std::string> benchmarks{"all"};
  std::vector<std::string> algorithms{"auto"};
  std::vector<std::string> types{"double"};
  std::string operation = "sum";
  std::vector<std::size_t> sizes;
  std::size_t min_size = 8;
  std::size_t max_size = std::size_t{16} << 20;
  std::size_t size_factor = 8;
  std::optional<std::size_t> iterations;
  std::optional<int> repetitions;
  std::optional<std::size_t> warmup;
  std::size_t cold_bytes = 0;
  std::size_t memory_bytes = std::size_t{256} << 20;
  std::string barrier = "none";
  bool verify_only = false;
  output_settings output;
};

int run(const collectives_settings& settings);

}  // namespace herald::bench
