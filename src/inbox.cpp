#include <herald/detail/raw_inbox.hpp>

#include <algorithm>
#include <new>

namespace herald::detail {

namespace {
// Aligned new is several times slower than plain new, so only over-aligned types use it.
constexpr std::size_t plain_alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
}  // namespace

std::size_t raw_inbox::no_offsets = 0;

raw_inbox::raw_inbox(const raw_inbox& other) {
  reset(other.size(), other.values().size(), other.layout_.alignment);
  std::copy_n(other.values().data(), values().size(), values().data());
  std::ranges::copy(other.offsets(), offsets().begin());
  std::ranges::copy(other.senders(), senders().begin());
}

void raw_inbox::grow(std::size_t needed, std::size_t alignment) {
  const std::size_t capacity = std::max(needed, layout_.capacity + layout_.capacity / 2);
  release();
  // malloc puts a large block 16 bytes into a page, and AMD's Zen 3 copies there from the start of a page
  // at a tenth of its speed. So large blocks start on a cache line.
  alignment = std::max(alignment, capacity < 4096 ? plain_alignment : 64);
  void* block = alignment == plain_alignment ? operator new(capacity)
                                             : operator new(capacity, std::align_val_t{alignment});
  layout_ = {.block = static_cast<std::byte*>(block), .capacity = capacity, .alignment = alignment};
}

void raw_inbox::release() noexcept {
  if (layout_.alignment <= plain_alignment) {
    operator delete(layout_.block);
  } else {
    operator delete(layout_.block, std::align_val_t{layout_.alignment});
  }
  layout_ = {};
}

}  // namespace herald::detail
