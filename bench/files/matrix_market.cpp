// Matrix Market coordinate files: a banner, a size line, then "row column [values]" from 1.

#include <fmt/core.h>

#include "formats.hpp"

namespace herald::files {

namespace {

int values_of(std::string_view type) {
  if (type == "pattern") return 0;
  if (type == "real" || type == "double" || type == "integer" || type == "unsigned-integer") return 1;
  if (type == "complex") return 2;
  throw bad_line{fmt::format("the type {} is not pattern, integer, real or complex", excerpt(type))};
}

bool is_mirrored(std::string_view symmetry) {
  if (symmetry == "general") return false;
  if (symmetry == "symmetric" || symmetry == "skew-symmetric" || symmetry == "hermitian") return true;
  throw bad_line{fmt::format("the symmetry {} is not general, symmetric, skew-symmetric or hermitian",
                             excerpt(symmetry))};
}

// Some archives write the banner with one percent sign.
std::string banner_words(std::string_view line) {
  return lower_case(line.substr(std::min(line.find_first_not_of("% \t"), line.size())));
}

}  // namespace

bool matrix_market::is_banner(std::string_view line) {
  if (!line.starts_with('%')) return false;
  const std::string banner = banner_words(line);
  fields words{banner};
  return words.next() == "matrixmarket" && (line.starts_with("%%") || words.next() == "matrix");
}

matrix_market matrix_market::read_header(text_file& file) {
  const std::string banner = banner_words(file.peek().value_or(""));
  fields words{banner};
  if (words.next() != "matrixmarket" || words.next() != "matrix") {
    throw bad_line{"expected the banner '%%MatrixMarket matrix coordinate TYPE SYMMETRY'"};
  }
  if (const std::string_view storage = words.next(); storage != "coordinate") {
    throw bad_line{
        fmt::format("the storage is {}, but only sparse 'coordinate' files have a halo", excerpt(storage))};
  }
  matrix_market header;
  header.values_per_entry = values_of(words.next());
  header.mirrored = is_mirrored(words.next());
  file.skip_line();

  fields sizes{file.peek_data().value_or("")};
  header.size.rows = whole_number(sizes.next(), "number of rows");
  header.size.columns = whole_number(sizes.next(), "number of columns");
  header.stored = whole_number(sizes.next(), "number of entries");
  if (!sizes.done()) throw bad_line{"expected only 'ROWS COLUMNS ENTRIES'"};
  if (header.mirrored && header.size.rows != header.size.columns) {
    throw bad_line{fmt::format("symmetric storage needs a square matrix, not {} x {}", header.size.rows,
                               header.size.columns)};
  }
  file.check_room_for(header.stored, std::string_view{"1 1\n"}.size(), "entries");
  file.skip_line();
  return header;
}

void matrix_market::parse(std::string_view line, std::uint64_t index, std::vector<entry>& out) const {
  if (index >= stored) throw bad_line{fmt::format("more entries than the {} that the header claims", stored)};
  fields numbers{line};
  const std::uint64_t row = one_based_index(numbers.next(), size.rows, "row");
  const std::uint64_t column = one_based_index(numbers.next(), size.columns, "column");
  for (int i = 0; i < values_per_entry; ++i) skip_number(numbers.next(), i == 0 ? "value" : "imaginary part");
  add_edge(out, {row, column}, mirrored);
}

dimensions matrix_market::finish(const totals& found) const {
  if (found.records < stored) {
    throw bad_line{
        fmt::format("the header claims {} entries, but the file ends after {}", stored, found.records)};
  }
  return size;
}

}  // namespace herald::files
