#include "collectives/workload.hpp"

#include <fmt/core.h>

#include <cstdint>

namespace herald::bench {

std::byte input_byte(int rank, std::size_t position) {
  const std::uint64_t key = position + (static_cast<std::uint64_t>(rank + 1) << 36);
  return static_cast<std::byte>((key ^ (key >> 29)) * 0x9E3779B97F4A7C15U >> 56);
}

void fill_input(int rank, std::span<std::byte> in) {
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = input_byte(rank, i);
}

std::string difference(delivery got, std::span<const piece> expected) {
  std::size_t total = 0;
  for (const piece& part : expected) total += part.bytes;
  if (got.size() != total) return fmt::format("got {} bytes, expected {}", got.size(), total);

  std::size_t at = 0;
  for (const piece& part : expected) {
    for (std::size_t i = part.offset; i < part.offset + part.bytes; ++i, ++at) {
      if (got[at] == input_byte(part.rank, i)) continue;
      return fmt::format("byte {} is not byte {} of rank {}'s input", at, i, part.rank);
    }
  }
  return {};
}

}  // namespace herald::bench
