#include "header.hpp"

#include <fmt/core.h>

#include <cctype>

#include "fields.hpp"

namespace herald::files {

namespace {

constexpr std::size_t longest_header = std::size_t{1} << 20;

std::vector<std::string> words_of(std::string_view line) {
  std::string plain = lower_case(line);
  std::ranges::replace_if(
      plain, [](char c) { return std::string_view{"%#\",;"}.find(c) != std::string::npos; }, ' ');
  std::vector<std::string> words;
  std::string_view text = plain;
  for (fields cells{take_line(text)}; !cells.done();) words.emplace_back(cells.next());
  return words;
}

std::string_view foreign_format(const header_line& line) {
  if (line.is_comment) {
    const bool is_banner = line.text.starts_with("%%") && std::isalpha(line.text[2] & 0xff) != 0;
    return is_banner ? "an unknown format" : "";
  }
  const std::string_view first = line.word(0);
  if (first == "*vertices" || first == "*network" || first == "*edges" || first == "*arcs") return "Pajek";
  if (first == "<?xml" || first.starts_with("<graphml") || first.starts_with("<gexf")) return "an XML format";
  if (first == "graph" && (line.words.size() == 1 || line.word(1) == "[") && line.text[0] == 'g')
    return "GML";
  if ((first.ends_with("graph") || first == "strict") && line.text.ends_with('{')) return "Graphviz";
  if (first.ends_with("adjacencygraph")) return "Ligra";
  if (first == "dl") return "UCINET";
  if (first.starts_with("nodedef>")) return "GDF";
  if (first == "section" && line.word(1) == "graph") return "SteinLib";
  return {};
}

}  // namespace

std::vector<header_line> peek_header(text_file& file) {
  std::vector<header_line> header;
  std::uint64_t number = file.line();
  for (std::string_view text = file.peek_lines(longest_header); !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    header_line next{number, std::string{line}, !has_data(line), words_of(line)};
    if (next.words.empty()) continue;
    if (!next.is_comment && starts_like_number(next.word(0))) break;
    header.push_back(std::move(next));
  }
  return header;
}

void skip_to(text_file& file, const header_line& line) {
  while (file.line() < line.number) file.skip_line();
}

void refuse_foreign_header(text_file& file, const std::vector<header_line>& header) {
  for (const header_line& line : header) {
    const std::string_view format = foreign_format(line);
    if (format.empty()) continue;
    skip_to(file, line);
    throw bad_line{
        fmt::format("{} is a header of {}, which herald does not read; save the graph as an edge list",
                    excerpt(line.text), format)};
  }
}

}  // namespace herald::files
