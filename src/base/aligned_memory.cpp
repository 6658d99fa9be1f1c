#include <herald/detail/aligned_memory.hpp>

#include "base/bytes.hpp"

#include <sys/mman.h>
#include <boost/container/static_vector.hpp>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <new>

namespace herald::detail {
namespace {

// Aligned new is several times slower than plain new, so it is kept for those that need it.
constexpr std::size_t plain_alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
constexpr std::size_t huge_page = std::size_t{2} << 20;

struct heap_block {
  std::span<std::byte> bytes;
  std::size_t alignment;
};

// They fault in sooner, and the kernel pins them more cheaply when it copies between ranks. It may decline.
void ask_for_huge_pages(std::span<std::byte> memory) {
  memory = memory.subspan(-reinterpret_cast<std::uintptr_t>(memory.data()) % huge_page);
  memory = memory.first(memory.size() - memory.size() % huge_page);
  madvise(memory.data(), memory.size(), MADV_DONTNEED);  // Small pages from malloc's earlier use would stay.
  madvise(memory.data(), memory.size(), MADV_HUGEPAGE);
}

heap_block new_block(std::size_t size, std::size_t alignment) {
  // Large blocks start on a cache line. That spares MPI and the kernel the slow copy that `copy_bytes`
  // avoids.
  alignment = std::max(alignment, size < page_bytes ? plain_alignment : 64);
  void* first =
      alignment == plain_alignment ? operator new(size) : operator new(size, std::align_val_t{alignment});
  const heap_block made{{static_cast<std::byte*>(first), size}, alignment};
  if (size >= 2 * huge_page) ask_for_huge_pages(made.bytes);
  return made;
}

void delete_block(const heap_block& block) {
  if (block.alignment == plain_alignment) {
    operator delete(block.bytes.data());
  } else {
    operator delete(block.bytes.data(), std::align_val_t{block.alignment});
  }
}

// malloc may hand a large block back to the kernel, whose fresh pages then cost ten times the call that fills
// them. So the process keeps the last few, for the next calls that return their results.
class spare_blocks {
 public:
  static bool suit(std::size_t size) { return size >= std::size_t{256} << 10 && size <= kept_scratch_bytes; }

  // Never destroyed, since a static inbox may be destroyed later.
  static spare_blocks& all() {
    static spare_blocks& blocks = *new spare_blocks;
    return blocks;
  }

  heap_block take(std::size_t size, std::size_t alignment) {
    const std::scoped_lock guard{lock_};
    const auto found = std::ranges::find_if(blocks_, [&](const heap_block& block) {
      return size <= block.bytes.size() && block.bytes.size() / 2 <= size && alignment <= block.alignment;
    });
    return found != blocks_.end() ? remove(found) : new_block(size, alignment);
  }

  void keep(const heap_block& block) {
    const std::scoped_lock guard{lock_};
    while (blocks_.size() == blocks_.capacity() || total_ + block.bytes.size() > kept_scratch_bytes) {
      delete_block(remove(blocks_.begin()));
    }
    blocks_.push_back(block);
    total_ += block.bytes.size();
  }

 private:
  using list = boost::container::static_vector<heap_block, 4>;

  heap_block remove(const list::iterator& place) {
    const heap_block block = *place;
    blocks_.erase(place);
    total_ -= block.bytes.size();
    return block;
  }

  std::mutex lock_;
  list blocks_;  // The oldest first.
  std::size_t total_ = 0;
};

}  // namespace

aligned_memory::aligned_memory(std::size_t size, std::size_t alignment) {
  const heap_block block =
      spare_blocks::suit(size) ? spare_blocks::all().take(size, alignment) : new_block(size, alignment);
  bytes_ = block.bytes;
  alignment_ = block.alignment;
}

void aligned_memory::release() noexcept {
  const heap_block block{bytes_, alignment_};
  spare_blocks::suit(size()) ? spare_blocks::all().keep(block) : delete_block(block);
}

}  // namespace herald::detail
