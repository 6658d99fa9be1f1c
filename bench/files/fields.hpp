#pragma once

// Lines, the fields of a line, and the numbers in fields.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>

namespace herald::files {

/// What is wrong with one line. Whoever catches it knows the file and the line's number.
struct bad_line : std::runtime_error {
  explicit bad_line(const std::string& cause, std::uint64_t lines_above = 0)
      : std::runtime_error{cause}, lines_back{lines_above} {}

  std::uint64_t lines_back;  ///< For a fault that only a later line reveals.
};

/// No id, dimension or count is larger.
constexpr std::uint64_t largest_number = std::numeric_limits<std::uint64_t>::max() - 1;

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// Begins with #N/A, #DIV/0! or the like, which must not pass for a comment.
bool is_spreadsheet_error(std::string_view text);

/// Removes the first line from `text`, and returns it without its ending or the blanks around it.
inline std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  while (!line.empty() && (is_blank(line.back()) || line.back() == '\r')) line.remove_suffix(1);
  while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
  return line;
}

inline bool is_comment(std::string_view line) {
  return line.starts_with('%') || (line.starts_with('#') && !is_spreadsheet_error(line));
}

/// Neither a comment nor empty; a spreadsheet writes an empty row as bare separators.
inline bool has_data(std::string_view line) {
  const auto first =
      std::ranges::find_if(line, [](char c) { return !is_blank(c) && c != ',' && c != ';' && c != '"'; });
  return first != line.end() && !is_comment({first, line.end()});
}

/// What follows the first field decides, since a later comma may be part of a weight.
inline char separator_of(std::string_view line) {
  std::size_t i = line.starts_with('"') ? std::min(line.find('"', 1), line.size()) : 0;
  while (i < line.size() && !is_blank(line[i]) && line[i] != ',' && line[i] != ';') ++i;
  while (i < line.size() && is_blank(line[i])) ++i;
  return i < line.size() && (line[i] == ',' || line[i] == ';') ? line[i] : ' ';
}

inline bool starts_like_number(std::string_view field) {
  const std::size_t digit = field.find_first_not_of("+-.");
  return digit <= 1 && field[digit] >= '0' && field[digit] <= '9';
}

/// A line's fields from left to right, up to any trailing comment.
class fields {
 public:
  /// A blank as the separator stands for any run of spaces and tabs.
  explicit fields(std::string_view line, char separator = ' ') : rest_{line}, separator_{separator} {}

  bool done() const { return rest_.empty() || is_comment(rest_); }

  /// The next field without its quotes; empty past the end.
  std::string_view next() {
    if (done()) return {};
    if (separator_ != ' ' || rest_.front() == '"') return next_cell();
    const std::string_view field{
        rest_.begin(), std::find_if(rest_.begin(), rest_.end(), [](char c) { return is_blank(c); })};
    advance(field.size());
    return field;
  }

  /// Consumes and counts the remaining fields.
  std::size_t count() {
    std::size_t found = 0;
    for (; !done(); next()) ++found;
    return found;
  }

 private:
  std::string_view next_cell();

  void advance(std::size_t bytes) {
    while (bytes < rest_.size() && (rest_[bytes] == ' ' || (rest_[bytes] == '\t' && separator_ != '\t')))
      ++bytes;
    rest_.remove_prefix(bytes);
  }

  std::string_view rest_;
  char separator_;
};

/// A whole number in any other spelling than plain digits, such as 1e+05 or 7.0.
std::uint64_t respelled_number(std::string_view field, std::string_view what);

/// The field as a number from 0 to `largest_number`. `what` names it in the error.
inline std::uint64_t whole_number(std::string_view field, std::string_view what) {
  std::uint64_t value = 0;
  const auto [end, failure] = std::from_chars(field.data(), field.data() + field.size(), value);
  const bool plain = failure == std::errc{} && end == field.data() + field.size() && value <= largest_number;
  return plain ? value : respelled_number(field, what);
}

/// Turns an index from 1 to `count` into one that counts from 0.
std::uint64_t one_based_index(std::string_view field, std::uint64_t count, std::string_view what);

/// Checks that a value or weight, which herald does not use, is there and is spelled like a number.
void skip_number(std::string_view field, std::string_view what);

/// A short, printable excerpt of a file's text, in quotes.
std::string excerpt(std::string_view text);

std::string lower_case(std::string_view text);

}  // namespace herald::files
