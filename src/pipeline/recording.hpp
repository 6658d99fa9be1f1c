#pragma once

// HERALD_RECORD=PATH: each rank writes the shape of its calls to a file of its own. docs/recording.md has the
// format.

#include <herald/detail/call.hpp>

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace herald::detail {

/// What the writer and the harness's reader share.
namespace recording_format {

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

constexpr std::uint32_t empty_checksum = 2166136261U;

/// FNV-1a, continued.
inline std::uint32_t checksum(std::uint32_t sum, std::span<const std::uint8_t> bytes) {
  for (const std::uint8_t byte : bytes) sum = (sum ^ byte) * 16777619U;
  return sum;
}

inline std::string file_of(const std::string& path, int rank) {
  return path + "/rank-" + std::to_string(rank);
}

}  // namespace recording_format

/// One communicator's part of the process's recording.
class recording {
 public:
  static bool is_wanted();

  /// Collective, and blocks. Throws `herald::error` on every rank if one of them cannot record.
  explicit recording(MPI_Comm comm);

  /// Input that `is_bad` is not read.
  void add_call(const call& input, bool is_bad) const;

  /// Each block has a `peer` and a `size`.
  template <class Block>
  void add_step(std::span<const Block> blocks, bool is_bad) const {
    const auto block_at = [](const void* all, std::size_t i) {
      const Block& block = static_cast<const Block*>(all)[i];
      return message{block.peer, block.size};
    };
    add(recording_format::kind::collective_step, is_bad, 0, {blocks.data(), blocks.size(), block_at});
  }

 private:
  struct message {
    int receiver;
    std::size_t bytes;
  };
  struct message_list {
    const void* source;
    std::size_t count;
    message (*at)(const void* source, std::size_t index);
  };

  void add(recording_format::kind what, bool is_bad, std::size_t payload_bytes, message_list messages) const;

  std::uint32_t number_ = 0;  // Among the communicators in this rank's file.
};

}  // namespace herald::detail
