#pragma once

#include "base/memory_cache.hpp"

#include <cstddef>
#include <utility>

namespace herald::detail {

/// At least as many uninitialised bytes as were asked for. Large blocks come from the cache, and go back.
class aligned_memory {
 public:
  aligned_memory() = default;
  aligned_memory(std::size_t size, std::size_t alignment);
  explicit aligned_memory(const memory_block& owned) : block_{owned} {}
  aligned_memory(aligned_memory&& other) noexcept { swap(other); }
  aligned_memory& operator=(aligned_memory other) noexcept {
    swap(other);
    return *this;
  }
  ~aligned_memory() {
    if (data() != nullptr) is_large() ? give_to_cache(block_) : block_.free(block_);
  }

  void swap(aligned_memory& other) noexcept { std::swap(block_, other.block_); }

  std::byte* data() const { return block_.data; }
  std::size_t size() const { return block_.size; }
  std::size_t alignment() const { return block_.alignment; }
  bool is_large() const { return size() >= least_cached_bytes; }

 private:
  memory_block block_;
};

}  // namespace herald::detail
