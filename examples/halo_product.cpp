// A sparse matrix-vector product. Each rank asks once for the entries of x that its rows need from others;
// after that, every product fetches them along the same route. The result equals the serial one.

#include <herald/herald.hpp>

#include <algorithm>
#include <cstdio>
#include <span>
#include <vector>

namespace {

constexpr int rows = 5'000;
constexpr int products = 5;

struct entry {
  int row;
  int column;
  double value;
};

// Rank r owns rows, and entries of x, from first_row(r) up to first_row(r + 1).
int first_row(int rank, int ranks) { return rank * rows / ranks; }
int owner(int row, int ranks) { return ((row + 1) * ranks - 1) / rows; }

// A band, and one far entry in each row. Small whole numbers keep the arithmetic exact.
std::vector<entry> matrix_rows(int first, int last) {
  std::vector<entry> entries;
  for (int row = first; row < last; ++row) {
    for (const int column : {row + rows - 1, row, row + 1, row * row}) {
      entries.push_back({row, column % rows, 1.0 + (row + column) % 3});
    }
  }
  return entries;
}

std::vector<double> first_x(int first, int last) {
  std::vector<double> x;
  for (int row = first; row < last; ++row) x.push_back(row % 17);
  return x;
}

std::vector<double> multiply(std::span<const entry> matrix, std::span<const double> x, int result_rows) {
  std::vector<double> y(result_rows);
  for (const auto [row, column, value] : matrix) y[row] += value * x[column];
  return y;
}

std::vector<double> distributed_products(herald::notifier& n, int first, int last) {
  const int owned = last - first;
  const auto is_owned = [&](int column) { return first <= column && column < last; };
  std::vector<entry> matrix = matrix_rows(first, last);

  // The halo: the columns that other ranks own.
  std::vector<int> halo;
  for (const entry& e : matrix) {
    if (!is_owned(e.column)) halo.push_back(e.column);
  }
  std::ranges::sort(halo);
  halo.erase(std::unique(halo.begin(), halo.end()), halo.end());

  // Local numbering: the owned entries of x, then the halo.
  for (entry& e : matrix) {
    const auto in_halo = static_cast<int>(std::ranges::lower_bound(halo, e.column) - halo.begin());
    e = {e.row - first, is_owned(e.column) ? e.column - first : owned + in_halo, e.value};
  }

  // The only discovery: each owner learns which of its entries are wanted.
  std::vector<int> owners(halo.size());
  std::ranges::transform(halo, owners.begin(), [&](int column) { return owner(column, n.size()); });
  const herald::route to_owners{n, owners};
  const std::vector<int> wanted = to_owners.forward(halo);

  std::vector<double> x = first_x(first, last);
  std::vector<double> answers(wanted.size());
  for (int product = 0; product < products; ++product) {
    std::ranges::transform(wanted, answers.begin(), [&](int column) { return x[column - first]; });
    x.resize(owned + halo.size());
    to_owners.reverse(answers, std::span{x}.subspan(owned));
    x = multiply(matrix, x, owned);
  }
  return x;
}

std::vector<double> serial_products() {
  const std::vector<entry> matrix = matrix_rows(0, rows);
  std::vector<double> x = first_x(0, rows);
  for (int product = 0; product < products; ++product) x = multiply(matrix, x, rows);
  return x;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  herald::notifier n{MPI_COMM_WORLD};
  const int first = first_row(n.rank(), n.size());
  const int last = first_row(n.rank() + 1, n.size());

  const std::vector<double> serial = serial_products();
  const bool right = std::ranges::equal(distributed_products(n, first, last),
                                        std::span{serial}.subspan(first, last - first));
  std::printf("rank %d, rows %d up to %d: %s\n", n.rank(), first, last, right ? "right" : "WRONG");
  MPI_Finalize();
  return right ? 0 : 1;
}
