#pragma once

#include <herald/detail/raw_inbox.hpp>

#include "base/aligned_memory.hpp"
#include "mpi/rendezvous.hpp"

#include <array>

namespace herald::detail {

/// The memory behind an inbox. Its contents lie in one of three blocks, and move up as they grow.
/// The values may instead lie in `shared`.
struct inbox_storage {
  /// Like `raw_inbox::reset`, with the values where other ranks can write them. False if there is no such
  /// memory.
  static bool reset_shared(raw_inbox& inbox, std::size_t messages, std::size_t bytes, std::size_t alignment,
                           node_transport& node);

  /// Gives its large blocks to the cache, and with them perhaps its contents.
  static void trim(raw_inbox& inbox);

  /// So that a small result takes one allocation.
  alignas(std::max_align_t) std::array<std::byte, 768> tiny;
  aligned_memory small;
  aligned_memory large;
  aligned_memory shared;
};

}  // namespace herald::detail
