#pragma once

// Offsets cut an array of values into parts. With no parts, they may be empty.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

namespace herald::detail {

inline bool offsets_are_ordered(std::span<const std::size_t> offsets, std::size_t parts) {
  if (offsets.empty()) return parts == 0;
  return offsets.size() == parts + 1 && offsets[0] == 0 && std::ranges::is_sorted(offsets);
}

inline std::size_t last_offset(std::span<const std::size_t> offsets) {
  return offsets.empty() ? 0 : offsets.back();
}

/// What is wrong with offsets for `length` values; empty if nothing is. `name` says what the parts are.
inline std::string offsets_fault(std::span<const std::size_t> offsets, std::size_t length, std::size_t parts,
                                 const char* name) {
  using std::to_string;
  if (offsets_are_ordered(offsets, parts) && last_offset(offsets) == length) return {};
  if (offsets.size() != parts + 1)
    return to_string(parts) + " " + name + " need " + to_string(parts + 1) + " offsets, not " +
           to_string(offsets.size());
  if (offsets[0] != 0) return "offsets start at " + to_string(offsets[0]) + ", not at 0";
  if (const auto drop = std::ranges::is_sorted_until(offsets); drop != offsets.end())
    return "offsets decrease at entry " + to_string(drop - offsets.begin());
  return "offsets end at " + to_string(offsets.back()) + ", but the length of values is " + to_string(length);
}

}  // namespace herald::detail
