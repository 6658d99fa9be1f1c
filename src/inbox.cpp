#include <herald/detail/raw_inbox.hpp>

#include <algorithm>

namespace herald::detail {

std::size_t raw_inbox::no_offsets = 0;

raw_inbox::raw_inbox(const raw_inbox& other) {
  reset(other.size(), other.values().size(), other.block_.alignment());
  copy_bytes(values().data(), other.values().data(), values().size());
  std::ranges::copy(other.offsets(), offsets().begin());
  std::ranges::copy(other.senders(), senders().begin());
}

void raw_inbox::grow(std::size_t needed, std::size_t alignment) {
  const std::size_t size = std::max(needed, capacity() + capacity() / 2);
  layout_ = {};
  block_ = {};  // First, so that two large blocks are never held at once.
  block_ = {size, alignment};
}

}  // namespace herald::detail
