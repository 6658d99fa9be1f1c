#pragma once

// The formats of matrix and graph files. Each is what a header said, in plain bytes that can be broadcast:
//   read_header  consumes the header;
//   is_record    tells which of the following lines count;
//   parse        appends the entries of the record with that index, whichever rank it was dealt to;
//   finish       checks the header against the whole file's totals, and gives the dimensions;
//   how_read     says what the file was taken for.
// All throw `bad_line`.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "entry.hpp"
#include "fields.hpp"
#include "header.hpp"
#include "list_options.hpp"
#include "text_file.hpp"

namespace herald::files {

struct dimensions {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
};

inline dimensions square_around(dimensions size) {
  return {std::max(size.rows, size.columns), std::max(size.rows, size.columns)};
}

struct totals {
  std::uint64_t records = 0;
  std::uint64_t entries = 0;
  dimensions extent;                   ///< The least that hold all entries.
  std::uint64_t largest_later_id = 0;  ///< In any record but the first.
};

struct reading {
  std::string_view format;
  bool undirected = false;
  int first_id = 0;
  std::string_view remark{};
};

/// An undirected edge stands for an entry on either side of the diagonal.
inline void add_edge(std::vector<entry>& out, entry edge, bool undirected) {
  out.push_back(edge);
  if (undirected && edge.row != edge.column) out.push_back({edge.column, edge.row});
}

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
  reading how_read() const { return {"Matrix Market file", mirrored, 1}; }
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
  static reading how_read() { return {"METIS graph", true, 1}; }
};

/// DIMACS, PACE and KONECT.
struct declared_graph {
  enum class family { dimacs, pace, konect };
  family from = family::dimacs;
  char edge_letter = 0;  ///< Begins each edge's line, unless it is 0.
  bool undirected = false;
  bool bipartite = false;  ///< Sources and targets are numbered apart.
  std::optional<dimensions> size;
  std::optional<std::uint64_t> edges;

  static bool is_header(const header_line& line);
  /// `lines` begin with one that `is_header`.
  static declared_graph read_header(text_file& file, std::span<const header_line> lines);
  bool is_record(std::string_view line) const;
  void parse(std::string_view line, std::uint64_t index, std::vector<entry>& out) const;
  dimensions finish(const totals& found) const;
  reading how_read() const;
};

struct edge_list {
  std::size_t source_field = 0;
  std::size_t target_field = 1;
  std::size_t first_width = 0;  ///< The fields of the first edge; without names, only its numbers.
  char separator = 0;           ///< 0: each line shows its own.
  list_options stated;          ///< By the user, or else by the comments.
  std::array<std::uint64_t, 3> first_numbers{};  ///< Of the first line, which may hold counts.

  static edge_list read_header(text_file& file, std::span<const header_line> lines, list_options stated);
  static bool is_record(std::string_view line) { return has_data(line); }
  void parse(std::string_view line, std::uint64_t index, std::vector<entry>& out) const;
  dimensions finish(const totals& found) const;
  reading how_read() const;
};

using file_format = std::variant<matrix_market, metis_graph, declared_graph, edge_list>;

}  // namespace herald::files
