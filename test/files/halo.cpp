#include "files/halo.hpp"

#include <herald/error.hpp>

#include <array>
#include <map>
#include <random>
#include <set>
#include <string>

#include "files/entry.hpp"
#include "scratch_file.hpp"

namespace {

using herald::files::entry;
using herald::files::halo;
using herald::files::read_halo;

std::vector<int> block_owners(std::uint64_t n) {
  std::vector<int> owners;
  for (int rank = 0; rank < test::ranks(); ++rank) owners.resize((rank + 1) * n / test::ranks(), rank);
  return owners;
}

void check_halo(const halo& found, const std::vector<entry>& entries, const std::vector<int>& row_owners,
                const std::vector<int>& column_owners) {
  std::map<int, std::set<std::uint64_t>> needed;
  for (const auto [row, column] : entries) {
    if (row_owners[row] == test::rank()) needed[column_owners[column]].insert(column);
  }
  needed.erase(test::rank());
  halo expected{.offsets = {0}};
  for (const auto& [owner, columns] : needed) {
    expected.receivers.push_back(owner);
    expected.columns.insert(expected.columns.end(), columns.begin(), columns.end());
    expected.offsets.push_back(expected.columns.size());
  }
  CHECK(found.receivers == expected.receivers);
  CHECK(found.columns == expected.columns);
  CHECK(found.offsets == expected.offsets);
}

std::string shared_data(const std::string& name) { return HERALD_SHARED_DATA "/" + name; }

}  // namespace

TEST_CASE("the halo of a random matrix equals a serial one, in blocks and by partition") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    const std::uint64_t rows = 1 + random() % 40;
    const std::uint64_t columns = seed % 2 == 0 ? rows : 1 + random() % 40;
    std::vector<entry> entries(random() % 200);
    std::string text = "%%MatrixMarket matrix coordinate pattern general\n" + std::to_string(rows) + " " +
                       std::to_string(columns) + " " + std::to_string(entries.size()) + "\n";
    for (entry& stored : entries) {
      stored = {random() % rows, random() % columns};
      text += std::to_string(stored.row + 1) + " " + std::to_string(stored.column + 1) + "\n";
    }
    const test::scratch_file matrix{"a.mtx", text};
    check_halo(read_halo(MPI_COMM_WORLD, matrix.path(), ""), entries, block_owners(rows),
               block_owners(columns));
    if (rows != columns) continue;

    std::vector<int> parts(rows);
    std::string lines = "\xEF\xBB\xBF% parts\r\n";
    for (int& part : parts) {
      part = static_cast<int>(random() % test::ranks());
      lines += std::to_string(part) + "\r\n";
    }
    const test::scratch_file partition{"a.part.gz", lines + "\r\n"};
    check_halo(read_halo(MPI_COMM_WORLD, matrix.path(), partition.path()), entries, parts, parts);
  }
}

TEST_CASE("bad partitions") {
  const auto check_refused = [](const std::string& matrix_text, const std::string& parts,
                                const std::string& message) {
    const test::scratch_file matrix{"a", matrix_text};
    const test::scratch_file partition{"a.part", parts};
    CHECK_THROWS_WITH_AS(read_halo(MPI_COMM_WORLD, matrix.path(), partition.path()),
                         doctest::Contains((partition.path() + message).c_str()), herald::error);
  };
  check_refused("0 2\n", "0\n0\n", ":2: the file ends after 2 parts, but the matrix has 3 rows");
  check_refused("0 1000000000000\n", "", ":1: the file ends after 0 parts");
  check_refused("0 1\n", "0\n0\n0\n", ":3: more parts than the matrix's 2 rows");
  check_refused("0 1\n", "0\n" + std::to_string(test::ranks()) + "\n", ":2: there is no rank for part");
  check_refused("0 1\n", "0\n-1\n", ":2: the part '-1' is negative");
  check_refused("0 1\n", "0 0\n1 0\n", ":1: expected one part on each line");
  check_refused("%%MatrixMarket matrix coordinate real general\n1 2 0\n", "0\n", ": a partition gives a row");
}

TEST_CASE("real files give the published counts") {
  using counts = std::array<std::uint64_t, 2>;  // Messages and items.
  const std::map<std::string, std::map<int, counts>> published{
      {"4elt.graph", {{1, {0, 0}}, {2, {2, 878}}, {7, {36, 3015}}, {32, {412, 7543}}}},
      {"bayer10.mtx", {{1, {0, 0}}, {2, {2, 12203}}, {7, {26, 13028}}, {32, {178, 16113}}}},
      {"wiki-Vote.txt", {{1, {0, 0}}, {2, {2, 1195}}, {7, {42, 6395}}, {32, {942, 24719}}}},
  };
  for (const auto& [name, by_ranks] : published) {
    if (access(shared_data(name).c_str(), R_OK) != 0) {
      MESSAGE("skipped: no ", shared_data(name));
      continue;
    }
    for (const auto& [ranks, expected] : by_ranks) {
      if (ranks > test::ranks()) continue;
      const test::fresh_comm comm{test::rank() < ranks ? 0 : 1};
      if (test::rank() >= ranks) continue;
      const halo found = read_halo(comm, shared_data(name), "");
      counts total{found.receivers.size(), found.columns.size()};
      MPI_Allreduce(MPI_IN_PLACE, total.data(), 2, MPI_UINT64_T, MPI_SUM, comm);
      CHECK(total == expected);
    }
  }
}
