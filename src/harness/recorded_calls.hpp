#pragma once

// One rank's file of a recording, which docs/recording.md describes.

#include "pipeline/recording_format.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace herald::harness {

using recorded_kind = detail::recording_format::kind;

struct recorded_communicator {
  std::uint64_t id = 0;      ///< The same on all its ranks, and never 0.
  std::vector<int> members;  ///< Their ranks in the world.
};

struct recorded_message {
  int receiver = 0;  ///< In the world.
  std::size_t bytes = 0;
};

struct recorded_call {
  recorded_kind kind = recorded_kind::notify;
  std::size_t communicator = 0;
  std::size_t payload_bytes = 0;
  std::vector<recorded_message> messages;
};

struct recorded_calls {
  bool has_file = false;  ///< A rank that made no call has none.
  detail::recording_format::ending end{};
  std::vector<recorded_communicator> communicators;
  std::vector<recorded_call> calls;
};

/// Local. Throws `herald::error` for a file that is damaged, or from another number of ranks.
recorded_calls read_recorded_calls(const std::string& path, int rank, int ranks);

}  // namespace herald::harness
