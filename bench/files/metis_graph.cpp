// METIS graphs: "vertices edges [format [weights]]", then one line of neighbours, from 1, for each vertex.

#include <fmt/core.h>

#include "formats.hpp"

namespace herald::files {

metis_graph metis_graph::read_header(text_file& file) {
  fields numbers{file.peek_data().value_or("")};
  metis_graph header;
  header.vertices = whole_number(numbers.next(), "number of vertices");
  header.edges = whole_number(numbers.next(), "number of edges");
  const std::uint64_t flags = numbers.done() ? 0 : whole_number(numbers.next(), "format");
  const std::uint64_t weights = numbers.done() ? 0 : whole_number(numbers.next(), "number of vertex weights");
  if (!numbers.done()) throw bad_line{"expected only 'VERTICES EDGES [FORMAT [WEIGHTS]]'"};

  const std::uint64_t has_size = flags / 100;
  const std::uint64_t has_weights = flags / 10 % 10;
  if (has_size > 1 || has_weights > 1 || flags % 10 > 1) {
    throw bad_line{fmt::format("the format {} is not up to three digits, each 0 or 1", flags)};
  }
  if (weights > 1 && has_weights == 0) {
    throw bad_line{fmt::format("the header claims {} vertex weights, but its format has none", weights)};
  }
  header.vertex_weights = has_size + has_weights * std::max<std::uint64_t>(weights, 1);
  header.edge_weights = flags % 10 == 1;

  file.check_room_for(header.vertices, 1, "vertices");
  file.check_room_for(header.edges, std::string_view{"2 1 "}.size(), "edges");
  file.skip_line();
  return header;
}

void metis_graph::parse(std::string_view line, std::uint64_t vertex, std::vector<entry>& out) const {
  if (vertex >= vertices) {
    if (line.empty()) return;
    throw bad_line{
        fmt::format("more vertices than the {} that the header claims (a blank line is a vertex)", vertices)};
  }
  fields numbers{line};
  for (std::uint64_t i = 0; i < vertex_weights; ++i) skip_number(numbers.next(), "vertex weight");
  while (!numbers.done()) {
    out.push_back({vertex, one_based_index(numbers.next(), vertices, "neighbour")});
    if (edge_weights) skip_number(numbers.next(), "edge weight");
  }
}

dimensions metis_graph::finish(const totals& found) const {
  // An isolated last vertex leaves no trace in a file whose last line has no ending.
  const std::uint64_t unseen = vertex_weights == 0 && found.entries == 2 * edges ? 1 : 0;
  if (found.records + unseen < vertices) {
    throw bad_line{
        fmt::format("the header claims {} vertices, but the file ends after {}", vertices, found.records)};
  }
  if (found.entries % 2 != 0 || found.entries / 2 != edges) {
    throw bad_line{fmt::format(
        "the header claims {} edges, each listed from both ends, but the file lists {} neighbours", edges,
        found.entries)};
  }
  return {vertices, vertices};
}

}  // namespace herald::files
