#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "list_options.hpp"

namespace herald::files {

/// What one rank asks of the others before a sparse matrix-vector product, as the input of notify_payloadv.
struct halo {
  std::vector<int> receivers;          ///< The other owners of columns that this rank's rows use, ascending.
  std::vector<std::uint64_t> columns;  ///< Counted from 0; distinct and ascending for each receiver.
  std::vector<std::size_t> offsets;    ///< One more than there are receivers.
  std::string read_as;                 ///< What the file was taken for, in words.
};

/// Reads a matrix or graph file (docs/files.md). Ranks own equal blocks of rows and of columns, unless
/// `partition_path` names a file of owners. Collective; bad input throws the same `herald::error` on all.
halo read_halo(MPI_Comm comm, const std::string& path, const std::string& partition_path,
               const list_options& stated = {});

}  // namespace herald::files
