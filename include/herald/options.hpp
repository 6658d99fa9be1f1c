#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace herald {

struct options {
  /// Data for one receiver is eager up to this size: it travels with its envelope. Longer data goes straight
  /// to its final place. Unset, the algorithm picks. The same on every rank.
  std::optional<std::size_t> inline_bytes{};
  /// Longer data is cut into MPI messages of this size. The same on every rank.
  std::size_t chunk_bytes = std::size_t{1} << 30;
  /// Runs before each stage of an algorithm. The harness makes ranks late with it.
  std::function<void()> before_stage{};
};

}  // namespace herald
