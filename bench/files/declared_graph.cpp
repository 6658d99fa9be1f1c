// Lists of edges, from 1, below a header that declares the graph: DIMACS and PACE ("p KIND VERTICES EDGES"),
// and KONECT ("% KIND WEIGHTS", then perhaps "% EDGES ROWS COLUMNS").

#include <fmt/core.h>

#include <array>

#include "formats.hpp"

namespace herald::files {

namespace {

using family = declared_graph::family;

struct problem {
  std::string_view name;
  family from;
  char edge_letter;
  bool undirected;
};

constexpr std::array problems{
    problem{"sp", family::dimacs, 'a', false},   problem{"edge", family::dimacs, 'e', true},
    problem{"edges", family::dimacs, 'e', true}, problem{"col", family::dimacs, 'e', true},
    problem{"tw", family::pace, 0, true},        problem{"td", family::pace, 0, true},
    problem{"tdp", family::pace, 0, true},       problem{"tww", family::pace, 0, true},
    problem{"cep", family::pace, 0, true},       problem{"vc", family::pace, 0, true},
    problem{"ds", family::pace, 0, true},
};

constexpr auto konect_kinds = std::to_array<std::string_view>({"sym", "asym", "bip"});
constexpr auto konect_weights =
    std::to_array<std::string_view>({"unweighted", "positive", "posweighted", "signed", "multisigned",
                                     "weighted", "multiweighted", "multiposweighted", "dynamic"});

bool is_problem_line(const header_line& line) {
  return !line.is_comment && line.word(0) == "p" && std::ranges::any_of(line.words, starts_like_number);
}

bool is_konect_line(const header_line& line) {
  if (!line.is_comment || line.text.find('%') == std::string::npos) return false;
  // In "% undirected weighted", a person describes an edge list.
  if (line.word(0).ends_with("directed")) return false;
  return std::ranges::count(konect_kinds, line.word(0)) != 0 ||
         (line.words.size() == 2 && std::ranges::count(konect_weights, line.word(1)) != 0);
}

declared_graph read_problem_line(const header_line& line) {
  const auto* const known = std::ranges::find(problems, line.word(1), &problem::name);
  if (known == problems.end()) {
    std::string names;
    for (const problem& each : problems) names += fmt::format(", {}", each.name);
    throw bad_line{fmt::format("the header {} is not understood: herald reads the problems {}",
                               excerpt(line.text), names.substr(2))};
  }
  const std::uint64_t vertices = whole_number(line.word(2), "number of vertices");
  const std::uint64_t edges = whole_number(line.word(3), "number of edges");
  if (line.words.size() > 4) throw bad_line{"expected only 'p PROBLEM VERTICES EDGES'"};
  return {known->from, known->edge_letter, known->undirected, false, dimensions{vertices, vertices}, edges};
}

declared_graph read_konect_lines(text_file& file, std::span<const header_line> lines) {
  const std::string_view kind = lines[0].word(0);
  if (std::ranges::count(konect_kinds, kind) == 0) {
    throw bad_line{fmt::format("the header {} is not understood: a KONECT graph is sym, asym or bip",
                               excerpt(lines[0].text))};
  }
  declared_graph header{.from = family::konect, .undirected = kind == "sym", .bipartite = kind == "bip"};
  if (lines.size() < 2 || !std::ranges::all_of(lines[1].words, starts_like_number)) return header;

  const header_line& counts = lines[1];
  skip_to(file, counts);
  header.edges = whole_number(counts.word(0), "number of edges");
  if (counts.words.size() == 1) return header;
  const std::uint64_t rows = whole_number(counts.word(1), "number of vertices");
  const std::uint64_t columns = counts.words.size() == 2 && !header.bipartite
                                    ? rows
                                    : whole_number(counts.word(2), "number of vertices");
  // Some directed graphs count their sources and their targets apart.
  const std::uint64_t larger = std::max(rows, columns);
  header.size = header.bipartite ? dimensions{rows, columns} : dimensions{larger, larger};
  return header;
}

bool starts_with_word(std::string_view line, char letter) {
  return line.starts_with(letter) && (line.size() == 1 || is_blank(line[1]));
}

}  // namespace

bool declared_graph::is_header(const header_line& line) {
  return is_problem_line(line) || is_konect_line(line);
}

declared_graph declared_graph::read_header(text_file& file, std::span<const header_line> lines) {
  skip_to(file, lines[0]);
  const declared_graph header =
      is_konect_line(lines[0]) ? read_konect_lines(file, lines) : read_problem_line(lines[0]);
  file.skip_line();
  return header;
}

bool declared_graph::is_record(std::string_view line) const {
  if (from == family::konect) return has_data(line);
  // DIMACS gives a vertex's weight on a line that begins with n.
  return has_data(line) && !starts_with_word(line, 'c') &&
         !(edge_letter == 'e' && starts_with_word(line, 'n'));
}

void declared_graph::parse(std::string_view line, std::uint64_t index, std::vector<entry>& out) const {
  if (edges && index >= *edges)
    throw bad_line{fmt::format("more edges than the {} that the header claims", *edges)};
  fields cells{line, separator_of(line)};
  if (edge_letter != 0 && cells.next() != std::string_view{&edge_letter, 1}) {
    throw bad_line{fmt::format("expected '{} SOURCE TARGET', but found {}", edge_letter, excerpt(line))};
  }
  const dimensions most = size.value_or(dimensions{largest_number, largest_number});
  const std::uint64_t source = one_based_index(cells.next(), most.rows, "source");
  add_edge(out, {source, one_based_index(cells.next(), most.columns, "target")}, undirected);
}

dimensions declared_graph::finish(const totals& found) const {
  // Some colouring instances count each edge from both ends, and list it once.
  if (edges && found.records < *edges && !(edge_letter == 'e' && 2 * found.records == *edges)) {
    throw bad_line{
        fmt::format("the header claims {} edges, but the file ends after {}", *edges, found.records)};
  }
  if (size) return *size;
  return bipartite ? found.extent : square_around(found.extent);
}

reading declared_graph::how_read() const {
  if (bipartite) return {"KONECT bipartite graph", false, 1};
  return {from == family::konect ? "KONECT graph"
          : from == family::pace ? "PACE graph"
                                 : "DIMACS graph",
          undirected, 1};
}

}  // namespace herald::files
