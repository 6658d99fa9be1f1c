#include "node/shared_arena.hpp"

#include "base/bytes.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace herald::detail {
namespace {

// Values start in the middle of a page. From its start, a user's copy to memory from malloc would be the slow
// one that `copy_bytes` avoids.
constexpr std::size_t values_offset = page_bytes / 2;
constexpr std::size_t arena_bytes = cache_budget / 4 * 3;

struct shared_arena {
  struct entry {
    shared_segment segment;
    void* copy_for_child = nullptr;
  };

  entry* containing(const std::byte* data) {
    const auto found = std::ranges::find_if(entries, [&](const entry& each) {
      return each.segment && contains({each.segment.data(), each.segment.size()}, data);
    });
    return found != entries.end() ? found : nullptr;
  }

  std::mutex lock;
  std::array<entry, 8> entries;  // A machine usually allows 4,096 segments.
  std::size_t bytes = 0;
};

shared_arena& the_arena();

template <class Visit>
void for_each_segment(Visit visit) {
  for (shared_arena::entry& each : the_arena().entries) {
    if (each.segment)
      visit(each.segment.data() - page_bytes, page_bytes + each.segment.size(), each.copy_for_child);
  }
}

// The copies are made before the fork, since the parent may write as soon as that returns.
void before_fork() {
  the_arena().lock.lock();
  for_each_segment([](const std::byte* pages, std::size_t size, void*& copy) {
    copy = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy != MAP_FAILED) std::memcpy(copy, pages, size);
  });
}

void after_fork_in_parent() {
  for_each_segment([](const std::byte*, std::size_t size, void* copy) {
    if (copy != MAP_FAILED) munmap(copy, size);
  });
  the_arena().lock.unlock();
}

void after_fork_in_child() {
  for_each_segment([](std::byte* pages, std::size_t size, void* copy) {
    // UCX replaces libc's mremap by one that drops the last argument.
    const bool moved = copy != MAP_FAILED && syscall(SYS_mremap, copy, size, size,
                                                     long{MREMAP_MAYMOVE | MREMAP_FIXED}, pages) != -1;
    // With no memory for a copy, the child must at least not see the parent's.
    if (!moved) mprotect(pages, size, PROT_NONE);
  });
  the_arena().lock.unlock();
}

// Never destroyed, since a static inbox may be destroyed later.
shared_arena& the_arena() {
  static shared_arena& arena = *new shared_arena;
  [[maybe_unused]] static const int watching =
      pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  return arena;
}

void free_shared(const memory_block& block) {
  shared_arena& arena = the_arena();
  const std::scoped_lock guard{arena.lock};
  shared_segment& segment = arena.containing(block.data)->segment;
  arena.bytes -= segment.size();
  segment.discard();
  segment = {};
}

memory_block create_shared(std::size_t size) {
  shared_arena& arena = the_arena();
  const std::scoped_lock guard{arena.lock};
  const auto place = std::ranges::find_if(arena.entries, [](const auto& each) { return !each.segment; });
  const std::size_t room = arena_bytes - arena.bytes;
  if (place == arena.entries.end() || values_offset + size > room) return {};
  shared_segment& made = place->segment =
      shared_segment::create(std::min(room, values_offset + size + size / 4));
  if (!made) return {};
  madvise(made.data(), made.size(), MADV_DODUMP);  // These are this rank's own messages.
  arena.bytes += made.size();
  return {made.data() + values_offset, made.size() - values_offset, values_offset, free_shared};
}

}  // namespace

aligned_memory allocate_shared_inbox(std::size_t size) {
  if (size > arena_bytes - values_offset) return {};
  size = std::max(size, least_cached_bytes);
  memory_block block = take_from_cache({.size = size, .free = free_shared}, arena_bytes);
  while (block.data == nullptr) {
    block = create_shared(size);
    if (block.data != nullptr) break;
    const memory_block too_small = take_from_cache({.free = free_shared}, size);
    if (too_small.data == nullptr) break;
    free_shared(too_small);
  }
  return aligned_memory{block};
}

shared_place find_shared_inbox(const std::byte* data) {
  shared_arena& arena = the_arena();
  const std::scoped_lock guard{arena.lock};
  const shared_arena::entry* found = arena.containing(data);
  if (found == nullptr) return {};
  return {found->segment.address(), static_cast<std::size_t>(data - found->segment.data())};
}

std::byte* attached_inboxes::attach(const shared_place& place, std::size_t size) {
  auto known = by_token_.find(place.segment.token);
  if (known == by_token_.end()) {
    constexpr std::size_t most_bytes = std::size_t{2} << 30;
    const bool too_many = bytes_ + place.segment.size > most_bytes;
    std::erase_if(by_token_, [&](const auto& entry) {
      const bool goes = too_many || entry.second.is_retired();
      if (goes) bytes_ -= entry.second.size();
      return goes;
    });
    shared_segment segment = shared_segment::attach(place.segment);
    if (!segment) return nullptr;
    bytes_ += segment.size();
    known = by_token_.emplace(place.segment.token, std::move(segment)).first;
  }

  // Linux maps 64 KiB at a fault when reading, but only one page when writing.
  std::byte* const target = known->second.data() + place.offset;
  for (std::size_t at = 0; at < size; at += std::size_t{64} << 10) {
    [[maybe_unused]] const std::byte touched = static_cast<const volatile std::byte*>(target)[at];
  }
  return target;
}

}  // namespace herald::detail
