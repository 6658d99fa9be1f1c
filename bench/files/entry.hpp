#pragma once

#include <cstdint>

namespace herald::files {

/// A stored position of a matrix, or an edge from `row` to `column`. Both count from 0.
struct entry {
  std::uint64_t row;
  std::uint64_t column;

  bool operator==(const entry&) const = default;
};

}  // namespace herald::files
