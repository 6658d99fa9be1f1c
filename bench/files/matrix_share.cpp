#include "matrix_share.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dealt_file.hpp"

namespace herald::files {

namespace {

// A header speaks for itself. Only its name can tell a METIS graph from an edge list.
file_format read_any_header(text_file& file, const std::string& path, const list_options& stated) {
  const std::vector<header_line> header = peek_header(file);
  for (auto line = header.begin(); line != header.end(); ++line) {
    if (declared_graph::is_header(*line)) return declared_graph::read_header(file, {line, header.end()});
    if (!matrix_market::is_banner(line->text)) continue;
    skip_to(file, *line);
    return matrix_market::read_header(file);
  }
  refuse_foreign_header(file, header);

  std::string name = lower_case(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".mtx") || name.ends_with(".mm")) {
    file.peek_data();
    return matrix_market::read_header(file);
  }
  for (const std::string_view ending : {".graph", ".mgraph", ".metis"}) {
    if (name.ends_with(ending)) return metis_graph::read_header(file);
  }
  return edge_list::read_header(file, header, stated);
}

std::string described(const reading& how) {
  return fmt::format("{}, {}, ids from {}", how.format, how.undirected ? "undirected" : "directed",
                     how.first_id);
}

void refuse_contradiction(const reading& how, const list_options& stated) {
  if (stated.undirected.value_or(how.undirected) == how.undirected &&
      stated.first_id.value_or(how.first_id) == how.first_id) {
    return;
  }
  throw bad_line{fmt::format("the options contradict the file's format: {}", described(how))};
}

void merge(totals& all, const totals& part) {
  all.entries += part.entries;
  all.extent = {std::max(all.extent.rows, part.extent.rows),
                std::max(all.extent.columns, part.extent.columns)};
  all.largest_later_id = std::max(all.largest_later_id, part.largest_later_id);
}

template <class Format>
matrix_share read_body(const world& ranks, dealt_file& file, const Format& format,
                       const list_options& stated) {
  // What is wrong with an edge list as a whole lies in its first line of numbers.
  const std::uint64_t header_line =
      file.lines() + (std::is_same_v<Format, edge_list> && stated.begins_with_counts != true);
  const reading how = format.how_read();
  file.agree(header_line, [&] { refuse_contradiction(how, stated); });

  matrix_share share;
  totals mine;
  std::vector<entry> parsed;
  const auto parse = [&](std::string_view line, std::uint64_t index) {
    const std::size_t earlier = parsed.size();
    format.parse(line, index, parsed);
    for (const auto [row, column] : std::span{parsed}.subspan(earlier)) {
      merge(mine, {0, 1, {row + 1, column + 1}, index == 0 ? 0 : std::max(row, column)});
    }
  };
  while (file.parse_round([&](std::string_view line) { return format.is_record(line); }, parse)) {
    share.rounds.push_back(parsed);  // A copy has no spare capacity.
    parsed.clear();
  }

  totals all{.records = file.records()};
  for (const totals& theirs : ranks.gather(mine)) merge(all, theirs);
  file.agree(header_line, [&] { share.size = format.finish(all); });
  share.read_as = fmt::format("{}{}; {} x {} with {} entries", described(how),
                              how.remark.empty() ? "" : fmt::format(" ({})", how.remark), share.size.rows,
                              share.size.columns, all.entries);
  return share;
}

}  // namespace

matrix_share read_share(const world& ranks, const std::string& path, const list_options& stated) {
  dealt_file file{ranks, path};
  const file_format format =
      file.read_header([&](text_file& text) { return read_any_header(text, path, stated); });
  return std::visit([&](const auto& known) { return read_body(ranks, file, known, stated); }, format);
}

}  // namespace herald::files
