#include "entries.hpp"

#include <utility>

#include "matrix_share.hpp"

namespace herald::files {

row_block read_entries(MPI_Comm comm, const std::string& path, const list_options& stated) {
  const world ranks{comm};
  matrix_share share = read_share(ranks, path, stated);
  const blocks rows{share.size.rows, ranks.size};
  row_block mine{share.size.rows, share.size.columns, rows.first(ranks.rank), rows.first(ranks.rank + 1)};

  std::vector<int> owners;
  for (std::vector<entry>& round : share.rounds) {
    owners.clear();
    for (const entry& stored : round) owners.push_back(rows.owner(stored.row));
    ranks.send(std::exchange(round, {}), owners, mine.entries);
  }
  return mine;
}

}  // namespace herald::files
