#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

#include "blocks.hpp"
#include "entry.hpp"
#include "list_options.hpp"

namespace herald::files {

/// One rank's rows of a matrix or graph.
struct row_block {
  std::uint64_t rows = 0;  ///< Of the whole matrix; `blocks{rows, ranks}` tells who owns which.
  std::uint64_t columns = 0;
  std::uint64_t first_row = 0;  ///< This rank owns the rows from first_row up to end_row.
  std::uint64_t end_row = 0;
  std::vector<entry> entries;  ///< In the file's order, repeats included. Symmetric storage is mirrored.
};

/// Reads a matrix or graph file (docs/files.md), and gives each rank its block of rows.
/// Collective; bad input throws the same `herald::error` on every rank.
row_block read_entries(MPI_Comm comm, const std::string& path, const list_options& stated = {});

}  // namespace herald::files
