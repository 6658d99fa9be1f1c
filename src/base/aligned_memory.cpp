#include "base/aligned_memory.hpp"

#include "base/bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace herald::detail {
namespace {

// Aligned new is several times slower than plain new, so it is kept for those that need it.
constexpr std::size_t plain_alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
constexpr std::size_t huge_page = std::size_t{2} << 20;

// Huge pages fault in sooner, and the kernel pins them more cheaply when it copies between ranks. Only a
// fresh mapping gets them, and MPI notices when that is unmapped, so no network card keeps its old pages.
bool is_mapped(const memory_block& block) {
  return block.size >= 2 * huge_page && block.alignment <= page_bytes;
}

void free_private(const memory_block& block) {
  if (is_mapped(block)) {
    munmap(block.data, block.size);
  } else if (block.alignment == plain_alignment) {
    operator delete(block.data);
  } else {
    operator delete(block.data, std::align_val_t{block.alignment});
  }
}

void* allocate_private(const memory_block& block) {
  if (!is_mapped(block)) {
    return block.alignment == plain_alignment ? operator new(block.size)
                                              : operator new(block.size, std::align_val_t{block.alignment});
  }
  void* pages = mmap(nullptr, block.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc{};
  madvise(pages, block.size, MADV_HUGEPAGE);  // The kernel may decline.
  return pages;
}

}  // namespace

[[gnu::noinline]] aligned_memory::aligned_memory(std::size_t size, std::size_t alignment) {
  // Starting on a cache line spares MPI and the kernel the slow copy that `copy_bytes` avoids.
  memory_block wanted{nullptr, size, std::max(alignment, size < page_bytes ? plain_alignment : cache_line),
                      free_private};
  if (size >= least_cached_bytes) block_ = take_from_cache(wanted, 2 * size);
  if (data() != nullptr) return;
  wanted.data = static_cast<std::byte*>(allocate_private(wanted));
  block_ = wanted;
}

}  // namespace herald::detail
