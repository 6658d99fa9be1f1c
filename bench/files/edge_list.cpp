// Edge lists: "source target [anything]", perhaps below some titles and a row of column names.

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

edge_list read_layout(text_file& file) {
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

// SNAP's first comment begins with "Directed graph" or "Undirected graph".
std::optional<bool> says_undirected(std::span<const header_line> lines) {
  for (const header_line& line : lines) {
    const std::string_view first = line.word(0).substr(0, line.word(0).find_first_of(":."));
    const bool is_setting = line.words.size() == 2 && (line.word(1) == "true" || line.word(1) == "false");
    if (first != "undirected" && first != "directed") continue;
    return (first == "undirected") != (is_setting && line.word(1) == "false");
  }
  return std::nullopt;
}

// Free text may as well say "no longer 1-based", so only the user can settle it.
void refuse_mention(text_file& file, std::span<const header_line> lines,
                    std::initializer_list<std::string_view> phrases, std::string_view options) {
  for (const header_line& line : lines) {
    const std::string text = lower_case(line.text);
    for (const std::string_view phrase : phrases) {
      if (text.find(phrase) == std::string::npos) continue;
      skip_to(file, line);
      throw bad_line{fmt::format("the header {} is not understood, but says '{}'; give {}",
                                 excerpt(line.text), phrase, options)};
    }
  }
}

std::array<std::uint64_t, 3> plain_numbers(std::string_view line) {
  std::array<std::uint64_t, 3> numbers{};
  fields cells{line, separator_of(line)};
  for (std::uint64_t& number : numbers) {
    const std::string_view field = cells.next();
    std::from_chars(field.data(), field.data() + field.size(), number);
  }
  return numbers;
}

// The number of vertices, if "VERTICES EDGES", "EDGES VERTICES" or "ROWS COLUMNS ENTRIES" fits the later
// lines.
std::optional<std::uint64_t> counted_vertices(std::array<std::uint64_t, 3> first, std::uint64_t lines,
                                              std::uint64_t largest_id) {
  constexpr std::uint64_t beyond_chance = 16;
  const auto [a, b, c] = first;
  for (const auto [vertices, edges] : {std::array{a, b}, std::array{b, a}, std::array{std::max(a, b), c}}) {
    if (vertices < 2 || edges == 0) continue;
    const bool is_long = lines >= beyond_chance;
    const bool listed_from_both_ends = lines == 2 * edges && vertices - largest_id <= 1;
    // Where the ids have gaps, there are fewer vertices than the largest id.
    const bool holds_ids = vertices >= largest_id || (is_long && edges / vertices <= vertices);
    if (listed_from_both_ends || (lines == edges && holds_ids)) return vertices;
  }
  return std::nullopt;
}

}  // namespace

edge_list edge_list::read_header(text_file& file, std::span<const header_line> lines, list_options stated) {
  if (!stated.undirected) stated.undirected = says_undirected(lines);
  if (!stated.undirected)
    refuse_mention(file, lines, {"undirected", "symmetric"}, "--undirected or --directed");
  if (!stated.first_id) {
    refuse_mention(
        file, lines,
        {"1-based", "one-based", "1-indexed", "one-indexed", "1 based", "start at 1", "ids from 1"},
        "--first-id 1 or --first-id 0");
  }
  if (!file.peek_data()) throw bad_line{"the file holds no data"};
  edge_list header = read_layout(file);
  header.stated = stated;
  if (header.separator == 0) header.first_numbers = plain_numbers(*file.peek());
  if (stated.begins_with_counts == true) {
    file.skip_line();
    header.first_width = count_numbers(fields{file.peek_data().value_or("")});
  }
  return header;
}

void edge_list::parse(std::string_view line, std::uint64_t /*index*/, std::vector<entry>& out) const {
  if (line.find('\r') != std::string_view::npos) throw bad_line{"a carriage return stands inside the line"};
  const auto id = [&](std::string_view field, std::string_view what) {
    return stated.first_id == 1 ? one_based_index(field, largest_number, what) : whole_number(field, what);
  };
  if (separator != 0) {
    const fields cells{line, separator};
    if (is_blank(separator) && fields{cells}.count() != first_width) {
      throw bad_line{fmt::format("expected {} fields, as in the first edge", first_width)};
    }
    add_edge(out, {id(field_at(cells, source_field), "source"), id(field_at(cells, target_field), "target")},
             stated.undirected == true);
    return;
  }
  const char own_separator = separator_of(line);
  fields cells{line, own_separator};
  add_edge(out, {id(cells.next(), "source"), id(cells.next(), "target")}, stated.undirected == true);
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

dimensions edge_list::finish(const totals& found) const {
  const dimensions listed = square_around(found.extent);
  const int first_id = stated.first_id.value_or(0);
  if (!stated.begins_with_counts &&
      counted_vertices(first_numbers, found.records - 1, found.largest_later_id + first_id)) {
    throw bad_line{
        "the first line of numbers fits the counts of vertices and edges; give --first-line counts or "
        "--first-line edge"};
  }
  if (stated.begins_with_counts != true) return listed;

  const std::uint64_t largest_id = std::max<std::uint64_t>(listed.rows, 1) - 1 + first_id;
  const std::optional vertices = counted_vertices(first_numbers, found.records, largest_id);
  if (!vertices) {
    throw bad_line{
        fmt::format("the first line of numbers does not count the {} edges below it, with ids up to {}",
                    found.records, largest_id)};
  }
  if (!stated.first_id && largest_id == *vertices) {
    throw bad_line{
        fmt::format("the ids of {0} vertices reach {0}; give --first-id 1 or --first-id 0", *vertices)};
  }
  return square_around({listed.rows, *vertices});
}

reading edge_list::how_read() const {
  const std::array<std::string_view, 4> assumed{"", "unless you give --undirected",
                                                "unless you give --first-id 1",
                                                "unless you give --undirected or --first-id 1"};
  return {stated.begins_with_counts == true ? "edge list below its counts" : "edge list",
          stated.undirected == true, stated.first_id.value_or(0),
          assumed[(stated.undirected ? 0 : 1) + (stated.first_id ? 0 : 2)]};
}

}  // namespace herald::files
