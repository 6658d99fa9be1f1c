#pragma once

#include <cstdint>

namespace herald {

/// What one rank did through one notifier.
struct counters {
  std::uint64_t calls = 0;
  std::uint64_t messages = 0;  ///< Entries of the receiver lists.
  std::uint64_t bytes = 0;     ///< Payload sent.
  std::uint64_t messages_received = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t mpi_messages = 0;  ///< What the algorithm really handed to MPI.
  std::uint64_t mpi_bytes = 0;
  double seconds = 0;  ///< Spent inside calls.
};

}  // namespace herald
