#pragma once

#include "base/task.hpp"
#include "mpi/group.hpp"

#include <cstddef>
#include <memory>

namespace herald::detail {

struct unmap {
  std::size_t size;
  void operator()(std::byte* memory) const noexcept;
};

/// Zeroed memory that a node's ranks share. It has no name, so it cannot outlive them or be opened by
/// another user; it is not in /dev/shm, whose size therefore does not matter; and it takes up only the
/// pages that are touched.
using segment = std::unique_ptr<std::byte, unmap>;

/// Gives each node of several ranks a segment. `shared` is the same on all ranks: if one fails, none has any.
task share_memory(const group& all, const group& node, std::size_t size, segment& memory, bool& shared);

}  // namespace herald::detail
