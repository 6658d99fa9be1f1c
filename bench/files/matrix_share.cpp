#include "matrix_share.hpp"

#include <algorithm>

#include "dealt_file.hpp"

namespace herald::files {

namespace {

// A banner speaks for itself. Only its name can tell a METIS graph from an edge list.
file_format read_any_header(text_file& file, const std::string& path) {
  std::string name = lower_case(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);

  std::optional line = file.peek();
  for (; line && !has_data(*line); line = file.peek()) {
    if (matrix_market::is_banner(*line)) return matrix_market::read_header(file);
    file.skip_line();
  }
  if (!line) throw bad_line{"the file holds no data"};
  if (name.ends_with(".mtx") || name.ends_with(".mm")) return matrix_market::read_header(file);
  for (const std::string_view ending : {".graph", ".mgraph", ".metis"}) {
    if (name.ends_with(ending)) return metis_graph::read_header(file);
  }
  return edge_list::read_header(file);
}

template <class Format>
matrix_share read_body(const world& ranks, dealt_file& file, const Format& format) {
  const std::uint64_t header_line = file.lines();
  matrix_share share;
  totals mine;
  std::vector<entry> parsed;
  while (file.parse_round(
      [](std::string_view line) { return Format::is_record(line); },
      [&](std::string_view line, std::uint64_t index) { format.parse(line, index, parsed); })) {
    mine.entries += parsed.size();
    for (const auto [row, column] : parsed) mine.largest_id = std::max({mine.largest_id, row, column});
    share.rounds.push_back(parsed);  // A copy has no spare capacity.
    parsed.clear();
  }

  totals all{.records = file.records()};
  for (const totals& theirs : ranks.gather(mine)) {
    all.entries += theirs.entries;
    all.largest_id = std::max(all.largest_id, theirs.largest_id);
  }
  file.agree(header_line, [&] { share.size = format.finish(all); });
  return share;
}

}  // namespace

matrix_share read_share(const world& ranks, const std::string& path) {
  dealt_file file{ranks, path};
  const file_format format = file.read_header([&](text_file& text) { return read_any_header(text, path); });
  return std::visit([&](const auto& known) { return read_body(ranks, file, known); }, format);
}

}  // namespace herald::files
