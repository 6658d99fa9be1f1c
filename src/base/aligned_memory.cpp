#include <herald/detail/aligned_memory.hpp>

#include <algorithm>
#include <new>

namespace herald::detail {
namespace {

// Aligned new is several times slower than plain new, so it is kept for those that need it.
constexpr std::size_t plain_alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

}  // namespace

// Large blocks start on a cache line. That spares MPI and the kernel the slow copy that `copy_bytes` avoids.
aligned_memory::aligned_memory(std::size_t size, std::size_t alignment)
    : alignment_{std::max(alignment, size < 4096 ? plain_alignment : 64)} {
  void* block =
      alignment_ == plain_alignment ? operator new(size) : operator new(size, std::align_val_t{alignment_});
  bytes_ = {static_cast<std::byte*>(block), size};
}

void aligned_memory::release() const noexcept {
  if (alignment_ == plain_alignment) {
    operator delete(data());
  } else {
    operator delete(data(), std::align_val_t{alignment_});
  }
}

}  // namespace herald::detail
