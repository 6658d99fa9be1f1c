#include "fields.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <cmath>

namespace herald::files {

namespace {

[[noreturn]] void refuse(std::string_view field, std::string_view what, std::string_view cause) {
  if (field.empty()) throw bad_line{fmt::format("the {} is missing", what)};
  throw bad_line{fmt::format("the {} {} {}", what, excerpt(field), cause)};
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

bool is_spreadsheet_error(std::string_view text) {
  return std::ranges::any_of(std::array{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"},
                             [&](const char* name) { return text.starts_with(name); });
}

std::string_view fields::next_cell() {
  const std::size_t closing_quote = rest_.front() == '"' ? rest_.find('"', 1) : 0;
  std::size_t end = closing_quote == std::string_view::npos ? 0 : closing_quote;
  const auto ends_cell = [&](std::size_t i) {
    if (separator_ == ' ') return is_blank(rest_[i]);
    return rest_[i] == separator_ || (i > 0 && rest_[i] == '#' && is_blank(rest_[i - 1]));
  };
  while (end < rest_.size() && !ends_cell(end)) ++end;

  std::string_view cell = rest_.substr(0, end);
  advance(end < rest_.size() && rest_[end] == separator_ ? end + 1 : end);
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') cell = cell.substr(1, cell.size() - 2);
  return cell;
}

std::uint64_t respelled_number(std::string_view field, std::string_view what) {
  // From here on, a spreadsheet's exponent form has lost digits.
  constexpr double first_rounded = 1e11;

  const std::string_view number = field.substr(field.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [end, failure] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (failure == std::errc::result_out_of_range) refuse(field, what, "is out of range");
  if (failure != std::errc{} || end != number.data() + number.size() || value != std::floor(value)) {
    refuse(field, what, "is not a whole number");
  }
  if (value < 0) refuse(field, what, "is negative");
  if (value >= static_cast<double>(largest_number)) refuse(field, what, "is too large for 64 bits");
  if (value >= first_rounded) refuse(field, what, "may have been rounded; write it in plain digits");
  if (value > 0 && number.ends_with(".000"))
    refuse(field, what, "may mean thousands; write it in plain digits");
  return static_cast<std::uint64_t>(value);
}

std::uint64_t one_based_index(std::string_view field, std::uint64_t count, std::string_view what) {
  const std::uint64_t index = whole_number(field, what);
  if (index < 1 || index > count) refuse(field, what, fmt::format("is not between 1 and {}", count));
  return index - 1;
}

void skip_number(std::string_view field, std::string_view what) {
  // Converting would double the time of a read, and would refuse Fortran's 1.0D+00 and a decimal comma.
  const auto in_number = [](char c) {
    return (c >= '+' && c <= '9' && c != '/') || c == 'e' || c == 'E' || c == 'd' || c == 'D';
  };
  if (std::ranges::all_of(field, in_number) && std::ranges::any_of(field, is_digit)) return;
  const std::string word = lower_case(field.substr(field.starts_with('-') || field.starts_with('+') ? 1 : 0));
  if (word != "nan" && word != "inf" && word != "infinity") refuse(field, what, "is not a number");
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown;
  for (const unsigned char c : text.substr(0, longest)) {
    shown += std::isprint(c) != 0 ? std::string(1, static_cast<char>(c)) : fmt::format("\\x{:02x}", c);
  }
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

}  // namespace herald::files
