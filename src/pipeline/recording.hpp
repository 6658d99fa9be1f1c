#pragma once

// HERALD_RECORD=PATH: each rank writes the kind, receivers and lengths of its calls to a file of its own.

#include <herald/detail/call.hpp>

#include "base/transfers.hpp"
#include "pipeline/recording_format.hpp"

#include <mpi.h>

namespace herald::detail {

/// One communicator's part of the process's recording.
class recording {
 public:
  static bool is_wanted();

  /// Collective, and blocks. Throws `herald::error` on every rank if one of them cannot record.
  explicit recording(MPI_Comm comm);

  /// Input that `is_bad` is not read.
  void add_call(const call& input, bool is_bad) const;

  void add_step(const transfers& blocks, bool is_bad) const;

 private:
  template <class MessageAt>
  void add(recording_format::kind what, std::size_t payload_bytes, std::size_t messages,
           const MessageAt& message_at) const;

  std::uint32_t number_ = 0;  // Among the communicators in this rank's file.
};

}  // namespace herald::detail
