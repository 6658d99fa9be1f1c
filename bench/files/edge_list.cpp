// Edge lists: "source target [anything]" from 0, perhaps below some titles and a row of column names.

#include <fmt/core.h>

#include <array>
#include <optional>
#include <span>

#include "formats.hpp"

namespace herald::files {

namespace {

constexpr int most_titles = 8;
constexpr std::size_t fields_with_weight = 3;
constexpr std::array<std::string_view, 5> source_names{"source", "src", "from", "row", "tail"};
constexpr std::array<std::string_view, 7> target_names{"target", "dst", "dest",  "destination",
                                                       "to",     "col", "column"};

// What follows the first field decides, since a later comma may be part of a weight.
char separator_of(std::string_view line) {
  std::size_t i = line.starts_with('"') ? std::min(line.find('"', 1), line.size()) : 0;
  while (i < line.size() && !is_blank(line[i]) && line[i] != ',' && line[i] != ';') ++i;
  while (i < line.size() && is_blank(line[i])) ++i;
  return i < line.size() && (line[i] == ',' || line[i] == ';') ? line[i] : ' ';
}

bool starts_like_number(std::string_view field) {
  const std::size_t digit = field.find_first_not_of("+-.");
  return digit <= 1 && field[digit] >= '0' && field[digit] <= '9';
}

std::string_view field_at(fields cells, std::size_t index) {
  for (; index > 0; --index) cells.next();
  return cells.next();
}

// "Source", "source_id" and "FromNodeId" all name the source.
std::optional<std::size_t> find_column(fields titles, std::span<const std::string_view> names) {
  for (std::size_t column = 0; !titles.done(); ++column) {
    std::string title = lower_case(titles.next());
    std::erase_if(title, [](char c) { return c == '_' || c == ' ' || c == '-'; });
    for (const std::string_view ending : {"id", "node"}) {
      if (title.ends_with(ending)) title.resize(title.size() - ending.size());
    }
    if (std::ranges::find(names, title) != names.end()) return column;
  }
  return std::nullopt;
}

// A column's name may hold spaces.
char separator_of_names(std::string_view title) {
  for (const char separator : {';', '\t', ','}) {
    if (title.find(separator) != std::string_view::npos) return separator;
  }
  return ' ';
}

// The layout of `line`, if the title above it puts the ids anywhere but in the first two columns.
std::optional<edge_list> named_layout(std::string_view line, std::string title) {
  const char separator = separator_of_names(title);
  const fields cells{line, separator};
  const std::size_t width = fields{cells}.count();
  // pandas and R number the rows in a first column without a name, and R may leave out its separator too.
  if (line.starts_with('"') && width == fields{title, separator}.count() + 1)
    title.insert(0, {'"', '"', separator});
  const fields titles{title, separator};
  const bool same_width = fields{titles}.count() == width;
  if (width < 2 || (separator == ' ' && !same_width)) return std::nullopt;

  std::optional source = find_column(titles, source_names);
  std::optional target = find_column(titles, target_names);
  if (!(source && target) && same_width && width > 2 && field_at(titles, 0).empty()) {
    source = source.value_or(1);
    target = target.value_or(2);
  }
  if (source.value_or(0) == 0 && target.value_or(1) == 1) return std::nullopt;
  if (!starts_like_number(field_at(cells, 0)) && !starts_like_number(field_at(cells, source.value_or(0))))
    return std::nullopt;
  if (!source || !target || source == target) {
    throw bad_line{
        fmt::format("cannot tell which of {} hold the ids; name them source and target", excerpt(title))};
  }
  return edge_list{*source, *target, width, separator};
}

// Stops at attributes such as NetworkX's {'weight': 3}.
std::size_t count_numbers(fields cells) {
  std::size_t found = 0;
  while (starts_like_number(cells.next())) ++found;
  return found;
}

// "n/a 7" above "3 4" could be a title, but dropping an edge in silence is the greater harm.
bool is_damaged_edge(std::string_view title, std::string_view edge) {
  const bool has_tabs = separator_of(edge) == ' ' && edge.find('\t') != std::string_view::npos;
  const char separator = has_tabs ? '\t' : separator_of(edge);
  fields cells{title, separator};
  return fields{cells}.count() == fields{edge, separator}.count() && !cells.next().ends_with(':') &&
         starts_like_number(cells.next());
}

}  // namespace

edge_list edge_list::read_header(text_file& file) {
  std::string title;
  std::uint64_t title_line = 0;
  for (int titles = 0;; ++titles) {
    const std::optional line = file.peek_data();
    if (!line) throw bad_line{"the file ends without an edge; expected lines of two whole numbers"};
    if (const std::optional named = named_layout(*line, title)) return *named;
    if (starts_like_number(fields{*line, separator_of(*line)}.next())) {
      if (!is_damaged_edge(title, *line)) return {.first_width = count_numbers(fields{*line})};
      throw bad_line{fmt::format("{} is no edge; if it is a title, begin it with #", excerpt(title)),
                     file.line() - title_line};
    }
    if (titles == most_titles) {
      throw bad_line{fmt::format("expected an edge as two whole numbers, but found {}", excerpt(*line))};
    }
    title = *line;
    if (file.begins_with_tab()) title.insert(0, 1, '\t');
    title_line = file.line();
    file.skip_line();
  }
}

void edge_list::parse(std::string_view line, std::uint64_t /*index*/, std::vector<entry>& out) const {
  if (line.find('\r') != std::string_view::npos) throw bad_line{"a carriage return stands inside the line"};
  if (separator != 0) {
    const fields cells{line, separator};
    if (is_blank(separator) && fields{cells}.count() != first_width) {
      throw bad_line{fmt::format("expected {} fields, as in the first edge", first_width)};
    }
    out.push_back({whole_number(field_at(cells, source_field), "source"),
                   whole_number(field_at(cells, target_field), "target")});
    return;
  }
  const char own_separator = separator_of(line);
  fields cells{line, own_separator};
  out.push_back({whole_number(cells.next(), "source"), whole_number(cells.next(), "target")});
  if (cells.done()) {
    if (first_width > 2 && line.find("\t\t") != std::string_view::npos)
      throw bad_line{"the target is missing"};
    return;
  }

  // What follows the ids is ignored, so make sure that it is no list of further edges.

  if (own_separator == ' ' && 2 + count_numbers(cells) > std::max(first_width, fields_with_weight)) {
    throw bad_line{"more numbers than in the first edge; if this is a METIS graph, end its name in .graph"};
  }
}

}  // namespace herald::files
