#pragma once

#include <string>
#include <vector>

#include "formats.hpp"
#include "world.hpp"

namespace herald::files {

/// The entries that one rank happened to parse: about an equal share, from anywhere in the matrix.
struct matrix_share {
  dimensions size;
  std::string read_as;
  /// All ranks have the same number of rounds, and a round's total fits MPI's counts.
  std::vector<std::vector<entry>> rounds;
};

/// Reads a file of any format. Collective.
matrix_share read_share(const world& ranks, const std::string& path, const list_options& stated);

}  // namespace herald::files
