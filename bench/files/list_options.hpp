#pragma once

#include <optional>

namespace herald::files {

/// What the user states about an edge list, which has no header to say it.
struct list_options {
  std::optional<bool> undirected;
  std::optional<int> first_id;             ///< 0 or 1.
  std::optional<bool> begins_with_counts;  ///< The first line of numbers counts the vertices and edges.
};

}  // namespace herald::files
