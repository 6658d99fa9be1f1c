#pragma once

// The formats of matrix and graph files. Each is what a header said, in plain bytes that can be broadcast:
//   read_header  consumes the header;
//   is_record    tells which of the following lines count;
//   parse        appends the entries of the record with that index, whichever rank it was dealt to;
//   finish       checks the header against the whole file's totals, and gives the dimensions.
// All throw `bad_line`.

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "entry.hpp"
#include "fields.hpp"
#include "text_file.hpp"

namespace herald::files {

struct totals {
  std::uint64_t records = 0;
  std::uint64_t entries = 0;
  std::uint64_t largest_id = 0;
};

struct dimensions {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
};

struct matrix_market {
  dimensions size;
  std::uint64_t stored = 0;
  int values_per_entry = 0;
  bool mirrored = false;

  static bool is_banner(std::string_view line);
  static matrix_market read_header(text_file& file);
  static bool is_record(std::string_view line) { return has_data(line); }
  void parse(std::string_view line, std::uint64_t index, std::vector<entry>& out) const;
  dimensions finish(const totals& found) const;
};

struct metis_graph {
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
  std::uint64_t vertex_weights = 0;  ///< A vertex size counts as one.
  bool edge_weights = false;

  static metis_graph read_header(text_file& file);
  static bool is_record(std::string_view line) { return !is_comment(line); }
  void parse(std::string_view line, std::uint64_t vertex, std::vector<entry>& out) const;
  dimensions finish(const totals& found) const;
};

struct edge_list {
  std::size_t source_field = 0;
  std::size_t target_field = 1;
  std::size_t first_width = 0;  ///< The fields of the first edge; without names, only its numbers.
  char separator = 0;           ///< 0: each line shows its own.

  static edge_list read_header(text_file& file);
  static bool is_record(std::string_view line) { return has_data(line); }
  void parse(std::string_view line, std::uint64_t index, std::vector<entry>& out) const;
  static dimensions finish(const totals& found) { return {found.largest_id + 1, found.largest_id + 1}; }
};

using file_format = std::variant<matrix_market, metis_graph, edge_list>;

}  // namespace herald::files
