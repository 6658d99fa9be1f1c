#include "halo.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <utility>

#include "blocks.hpp"
#include "matrix_share.hpp"
#include "partition.hpp"

namespace herald::files {

namespace {

// The distinct columns that this rank's rows use and other ranks own, ascending.
template <class Owner>
std::vector<std::uint64_t> foreign_columns(const world& ranks, matrix_share share, const Owner& row_owner,
                                           const Owner& column_owner) {
  std::vector<std::uint64_t> needed;
  std::vector<std::uint64_t> columns;
  std::vector<int> needed_by;
  for (std::vector<entry>& round : share.rounds) {
    columns.clear();
    needed_by.clear();
    for (const auto [row, column] : std::exchange(round, {})) {
      const int rank = row_owner(row);
      if (rank == column_owner(column)) continue;
      columns.push_back(column);
      needed_by.push_back(rank);
    }
    ranks.send(columns, needed_by, needed);
  }
  boost::sort::pdqsort(needed.begin(), needed.end());  // Over twice as fast as std::sort here.
  needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
  return needed;
}

template <class Owner>
halo set_up(const world& ranks, matrix_share share, const Owner& row_owner, const Owner& column_owner) {
  halo result{.offsets = {0}, .read_as = share.read_as};
  const std::vector<std::uint64_t> needed = foreign_columns(ranks, std::move(share), row_owner, column_owner);
  std::vector<std::vector<std::uint64_t>> by_owner(ranks.size);
  for (const std::uint64_t column : needed) by_owner[column_owner(column)].push_back(column);

  result.columns.reserve(needed.size());
  for (int rank = 0; rank < ranks.size; ++rank) {
    if (by_owner[rank].empty()) continue;
    result.receivers.push_back(rank);
    result.columns.insert(result.columns.end(), by_owner[rank].begin(), by_owner[rank].end());
    result.offsets.push_back(result.columns.size());
  }
  return result;
}

}  // namespace

halo read_halo(MPI_Comm comm, const std::string& path, const std::string& partition_path,
               const list_options& stated) {
  const world ranks{comm};
  matrix_share share = read_share(ranks, path, stated);
  const dimensions size = share.size;
  if (!partition_path.empty()) {
    const std::vector<int> parts = read_partition(ranks, partition_path, size);
    const auto listed = [&](std::uint64_t index) { return parts[index]; };
    return set_up(ranks, std::move(share), listed, listed);
  }
  const auto in_blocks = [&](std::uint64_t n) {
    return [owners = blocks{n, ranks.size}](std::uint64_t index) { return owners.owner(index); };
  };
  return set_up(ranks, std::move(share), in_blocks(size.rows), in_blocks(size.columns));
}

}  // namespace herald::files
