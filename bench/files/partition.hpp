#pragma once

#include <string>
#include <vector>

#include "formats.hpp"
#include "world.hpp"

namespace herald::files {

/// The owner of every row of a square matrix, from a file with one part on each line. Collective.
std::vector<int> read_partition(const world& ranks, const std::string& path, dimensions matrix);

}  // namespace herald::files
