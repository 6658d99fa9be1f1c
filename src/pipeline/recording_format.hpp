#pragma once

// What the writer of a recording and the harness's reader share. docs/recording.md describes the format.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace herald::detail::recording_format {

constexpr std::string_view signature = "herald recording";
constexpr std::uint32_t version = 1;

enum class ending : std::uint32_t { whole, at_limit, disk_full };

struct header {
  std::array<char, signature.size()> signature_text;
  std::uint32_t format;
  std::uint32_t rank;
  std::uint32_t ranks;
  ending end;
  std::uint64_t
      length_and_checksum;  ///< Of the records. One word, so that a killed process leaves both right.
};

/// Begins each record.
enum class kind : std::uint8_t {
  communicator,
  notify,
  payload,
  payloadv,
  known_senders,
  collective_step,
  bad_input
};

constexpr std::uint32_t empty_checksum = 1;

/// Adler-32, continued.
inline std::uint32_t checksum(std::uint32_t earlier, std::span<const std::uint8_t> bytes) {
  constexpr std::uint64_t modulus = 65521;
  constexpr std::size_t longest_run = 1 << 20;  // The sums stay within 64 bits.
  std::uint64_t sum = earlier & 0xffff;
  std::uint64_t sum_of_sums = earlier >> 16;
  while (!bytes.empty()) {
    const std::size_t run = std::min(bytes.size(), longest_run);
    for (const std::uint8_t byte : bytes.first(run)) sum_of_sums += sum += byte;
    sum %= modulus;
    sum_of_sums %= modulus;
    bytes = bytes.subspan(run);
  }
  return static_cast<std::uint32_t>(sum_of_sums << 16 | sum);
}

inline std::string file_of(const std::string& path, int rank) {
  return path + "/rank-" + std::to_string(rank);
}

}  // namespace herald::detail::recording_format
