#include <herald/detail/aligned_memory.hpp>

#include "base/bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <new>

namespace herald::detail {
namespace {

// Aligned new is several times slower than plain new, so it is kept for those that need it.
constexpr std::size_t plain_alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

constexpr std::size_t huge_page = std::size_t{2} << 20;

// They fault in sooner, and the kernel pins them more cheaply when it copies between ranks. It may decline.
void ask_for_huge_pages(std::span<std::byte> memory) {
  memory = memory.subspan(-reinterpret_cast<std::uintptr_t>(memory.data()) % huge_page);
  madvise(memory.data(), memory.size() - memory.size() % huge_page, MADV_HUGEPAGE);
}

// malloc may hand a large block back to the kernel, whose fresh pages then cost ten times the call that fills
// them. So the process keeps the last one, for the next call that returns its result.
constexpr std::size_t least_kept = std::size_t{256} << 10;
constinit std::mutex spare_lock;

// Never destroyed, since a static inbox may be destroyed later.
aligned_memory& spare_memory() {
  static aligned_memory& spare = *new aligned_memory;
  return spare;
}

}  // namespace

aligned_memory::aligned_memory(std::size_t size, std::size_t alignment) {
  if (size >= least_kept) {
    const std::scoped_lock guard{spare_lock};
    aligned_memory& spare = spare_memory();
    if (size <= spare.size() && spare.size() / 2 <= size && alignment <= spare.alignment()) {
      swap(spare);
      return;
    }
  }
  // Large blocks start on a cache line. That spares MPI and the kernel the slow copy that `copy_bytes`
  // avoids.
  alignment_ = std::max(alignment, size < page_bytes ? plain_alignment : 64);
  void* block =
      alignment_ == plain_alignment ? operator new(size) : operator new(size, std::align_val_t{alignment_});
  bytes_ = {static_cast<std::byte*>(block), size};
  if (size >= 2 * huge_page) ask_for_huge_pages(bytes_);
}

void aligned_memory::release() noexcept {
  if (size() >= least_kept && size() <= kept_scratch_bytes) {
    const std::scoped_lock guard{spare_lock};
    swap(spare_memory());
  }
  if (alignment_ <= plain_alignment) {
    operator delete(data());
  } else {
    operator delete(data(), std::align_val_t{alignment_});
  }
}

}  // namespace herald::detail
