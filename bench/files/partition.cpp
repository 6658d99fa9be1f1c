#include "partition.hpp"

#include <fmt/core.h>
#include <herald/error.hpp>

#include "dealt_file.hpp"

namespace herald::files {

std::vector<int> read_partition(const world& ranks, const std::string& path, dimensions matrix) {
  if (matrix.rows != matrix.columns) {
    throw error{fmt::format(
        "{}: a partition gives a row and its column one owner, so it needs a square matrix, not {} x {}",
        path, matrix.rows, matrix.columns)};
  }
  std::vector<int> parsed;
  const auto parse = [&](std::string_view line, std::uint64_t row) {
    fields numbers{line};
    const std::uint64_t part = whole_number(numbers.next(), "part");
    if (!numbers.done())
      throw bad_line{fmt::format("expected one part on each line, but found {}", excerpt(line))};
    if (row >= matrix.rows) throw bad_line{fmt::format("more parts than the matrix's {} rows", matrix.rows)};
    if (part >= static_cast<std::uint64_t>(ranks.size)) {
      throw bad_line{
          fmt::format("there is no rank for part {}: the ranks are 0 to {}", part, ranks.size - 1)};
    }
    parsed.push_back(static_cast<int>(part));
  };

  dealt_file file{ranks, path};
  std::vector<int> owners;
  for (; file.parse_round(has_data, parse); parsed.clear()) {
    const std::vector<int> counts = ranks.gather(static_cast<int>(parsed.size()));
    const std::size_t kept = owners.size();
    owners.resize(file.records());
    MPI_Allgatherv(parsed.data(), counts[ranks.rank], MPI_INT, owners.data() + kept, counts.data(),
                   starts_of(counts).data(), MPI_INT, ranks.comm);
  }
  file.agree(std::max<std::uint64_t>(file.lines(), 1), [&] {
    if (owners.size() == matrix.rows) return;
    throw bad_line{
        fmt::format("the file ends after {} parts, but the matrix has {} rows", owners.size(), matrix.rows)};
  });
  return owners;
}

}  // namespace herald::files
