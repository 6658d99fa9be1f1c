#pragma once

// The one place where herald keeps large memory that nobody is using. malloc may hand a large block back to
// the kernel, whose fresh pages then cost ten times the call that fills them. So whatever holds a large block
// gives it to this cache when its call ends, and takes it back in the next.

#include <cstddef>

namespace herald::detail {

/// For the whole process.
inline constexpr std::size_t cache_budget = std::size_t{64} << 20;

/// A smaller block stays with its owner.
inline constexpr std::size_t least_cached_bytes = (std::size_t{128} << 10) + 1;

struct memory_block {
  std::byte* data = nullptr;
  std::size_t size = 0;
  std::size_t alignment = 0;
  void (*free)(const memory_block&) = nullptr;
  const void* type =
      nullptr;  ///< Of the object that it holds, if any. With `free`, it tells kinds of block apart.
};

/// The smallest cached block of the wanted kind, size and alignment, up to `most_bytes`; or an empty one.
memory_block take_from_cache(const memory_block& wanted, std::size_t most_bytes);

/// Frees the blocks that have lain longest, until this one fits the budget.
void give_to_cache(const memory_block& block) noexcept;

}  // namespace herald::detail
