#pragma once

// Inboxes in shared memory. Senders copy long messages straight into them, which spares the second copy.
//
// Each is a segment that belongs to its process, not to a communicator. Like any large block, it waits in the
// memory cache while no inbox has it. A forked child gets a private copy.

#include "base/aligned_memory.hpp"
#include "node/shared_segment.hpp"

#include <optional>
#include <unordered_map>

namespace herald::detail {

/// Empty if the process already has its share of them, or the system refuses.
aligned_memory allocate_shared_inbox(std::size_t size);

struct shared_place {
  segment_address segment;
  std::size_t offset = 0;
};

/// Where `data` is, if in one of this process's shared inboxes.
shared_place find_shared_inbox(const std::byte* data);

/// The other ranks' inboxes that this rank has written to.
class attached_inboxes {
 public:
  /// Null if it cannot be attached.
  std::byte* attach(const shared_place& place, std::size_t size);

 private:
  std::unordered_map<std::uint64_t, shared_segment> by_token_;
  std::size_t bytes_ = 0;
};

}  // namespace herald::detail
