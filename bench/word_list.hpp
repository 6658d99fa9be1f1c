#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace herald::bench {

using word_list = std::vector<std::string>;

inline bool contains(const word_list& words, std::string_view word) {
  return std::ranges::count(words, word) != 0;
}

/// Splits at commas, but keeps "nary:4,8,16" whole. Drops repeats.
inline word_list names_in(const word_list& lists) {
  word_list names;
  for (const std::string& list : lists) {
    for (std::size_t start = 0, end = 0; end <= list.size(); ++end) {
      const bool ends = end == list.size() || (list[end] == ',' && std::isalpha(list[end + 1] & 0xff) != 0);
      if (!ends) continue;
      std::string name = list.substr(start, end - start);
      if (!contains(names, name)) names.push_back(std::move(name));
      start = end + 1;
    }
  }
  return names;
}

}  // namespace herald::bench
