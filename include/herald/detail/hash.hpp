#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace herald::detail {

/// Folds `value` into a hash that is the same on every rank.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 1;
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    word = word << 8 | static_cast<unsigned char>(text[i]);
    if (i % 8 == 7) hash = mix(hash, word);
  }
  return mix(hash + text.size(), word);
}

}  // namespace herald::detail
