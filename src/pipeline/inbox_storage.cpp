#include "pipeline/inbox_storage.hpp"

#include <algorithm>

namespace herald::detail {

std::size_t raw_inbox::no_offsets = 0;

raw_inbox::raw_inbox(const raw_inbox& other) : raw_inbox{} {
  reset(other.size(), other.values().size(), other.layout_.alignment);
  copy_bytes(values().data(), other.values().data(), values().size());
  std::ranges::copy(other.offsets(), offsets().begin());
  std::ranges::copy(other.senders(), senders().begin());
}

void raw_inbox::free_storage() noexcept { delete layout_.storage; }

[[gnu::noinline]] void raw_inbox::grow(std::size_t needed, std::size_t alignment) {
  if (layout_.storage == nullptr) layout_.storage = new inbox_storage;
  inbox_storage& storage = *layout_.storage;
  layout_ = {.storage = &storage};
  if (needed <= storage.tiny.size() && alignment <= alignof(std::max_align_t)) {
    layout_.room = storage.tiny;
    layout_.alignment = alignof(std::max_align_t);
    return;
  }
  const bool is_large = needed >= least_cached_bytes;
  aligned_memory& block = is_large ? storage.large : storage.small;
  if (needed > block.size() || alignment > block.alignment()) {
    const std::size_t size = std::max(needed, block.size() + block.size() / 2);
    block = {};  // First, so that two large blocks are never held at once.
    block = {is_large ? size : std::min(size, least_cached_bytes - 1), alignment};
  }
  layout_.room = {block.data(), block.size()};
  layout_.alignment = block.alignment();
}

[[gnu::noinline]] bool inbox_storage::reset_shared(raw_inbox& inbox, std::size_t messages, std::size_t bytes,
                                                   std::size_t alignment, node_transport& node) {
  inbox.reset(messages, 0, alignment);
  aligned_memory& shared = inbox.layout_.storage->shared;
  if (bytes > shared.size()) {
    shared = {};
    shared = node.inbox_memory(bytes);
  }
  if (bytes > shared.size() || alignment > shared.alignment()) return false;
  inbox.layout_.values = {shared.data(), bytes};
  return true;
}

void inbox_storage::trim(raw_inbox& inbox) {
  inbox_storage* const storage = inbox.layout_.storage;
  if (storage == nullptr || (storage->large.data() == nullptr && storage->shared.data() == nullptr)) return;
  inbox.layout_ = {.storage = storage};
  storage->large = {};
  storage->shared = {};
}

}  // namespace herald::detail
