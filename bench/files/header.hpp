#pragma once

// The lines above a file's first line of numbers, which tell its format.

#include <cstdint>
#include <string>
#include <vector>

#include "text_file.hpp"

namespace herald::files {

struct header_line {
  std::uint64_t number = 0;
  std::string text;
  bool is_comment = false;
  std::vector<std::string> words;  ///< In lower case, without comment signs, quotes and separators.

  /// Empty past the end.
  std::string_view word(std::size_t index) const {
    return index < words.size() ? words[index] : std::string_view{};
  }
};

/// Consumes nothing, and leaves out empty lines.
std::vector<header_line> peek_header(text_file& file);

/// Consumes the lines above that one.
void skip_to(text_file& file, const header_line& line);

/// Throws `bad_line` for the header of a format that herald does not read.
void refuse_foreign_header(text_file& file, const std::vector<header_line>& header);

}  // namespace herald::files
