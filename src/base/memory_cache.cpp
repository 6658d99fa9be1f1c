#include "base/memory_cache.hpp"

#include <boost/container/static_vector.hpp>

#include <mutex>

namespace herald::detail {
namespace {

struct memory_cache {
  std::mutex lock;
  boost::container::static_vector<memory_block, cache_budget / least_cached_bytes> blocks;  // Oldest first.
  std::size_t bytes = 0;

  memory_block remove(decltype(blocks)::iterator place) {  // NOLINT(performance-unnecessary-value-param)
    const memory_block block = *place;
    blocks.erase(place);
    bytes -= block.size;
    return block;
  }
};

// Never destroyed, since a static inbox may be destroyed later.
memory_cache& the_cache() {
  static memory_cache& cache = *new memory_cache;
  return cache;
}

}  // namespace

memory_block take_from_cache(const memory_block& wanted, std::size_t most_bytes) {
  memory_cache& cache = the_cache();
  const std::scoped_lock guard{cache.lock};
  auto best = cache.blocks.end();
  for (auto block = cache.blocks.begin(); block != cache.blocks.end(); ++block) {
    if (block->free != wanted.free || block->type != wanted.type || block->alignment < wanted.alignment)
      continue;
    if (block->size < wanted.size || block->size > most_bytes) continue;
    best = block;  // Of equal ones the newest, which is warmest.
    most_bytes = block->size;
  }
  return best != cache.blocks.end() ? cache.remove(best) : memory_block{};
}

[[gnu::noinline]] void give_to_cache(const memory_block& block) noexcept {
  if (block.size > cache_budget) return block.free(block);
  memory_cache& cache = the_cache();
  std::unique_lock guard{cache.lock};
  while (cache.blocks.size() == cache.blocks.capacity() || cache.bytes + block.size > cache_budget) {
    const memory_block oldest = cache.remove(cache.blocks.begin());
    guard.unlock();  // Freeing an object may give more blocks.
    oldest.free(oldest);
    guard.lock();
  }
  cache.blocks.push_back(block);
  cache.bytes += block.size;
}

}  // namespace herald::detail
