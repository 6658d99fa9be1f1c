#pragma once

#include "base/aligned_memory.hpp"
#include "base/bytes.hpp"

#include <algorithm>
#include <cstddef>
#include <span>

namespace herald::detail {

/// Scratch memory for trivial values. Unlike std::vector it grows without clearing what is about to be
/// overwritten, and `release` hands large memory to the cache.
template <class T>
class buffer {
 public:
  T* data() const { return reinterpret_cast<T*>(memory_.data()); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](std::size_t index) const { return data()[index]; }

  void clear() { size_ = 0; }

  /// Adds `count` uninitialised values, and returns the first.
  T* extend(std::size_t count) {
    if (count > memory_.size() / sizeof(T) - size_) [[unlikely]]
      grow(size_ + count);
    return data() + std::exchange(size_, size_ + count);
  }

  /// Forgets the values, and makes room for `count` new ones.
  T* reset(std::size_t count) {
    clear();
    return extend(count);
  }

  void append(std::span<const T> values) {
    copy_bytes(reinterpret_cast<std::byte*>(extend(values.size())), values.data(), values.size_bytes());
  }

  /// At the end of a call.
  void release() {
    clear();
    if (memory_.is_large()) [[unlikely]]
      memory_ = std::move(small_);
  }

 private:
  [[gnu::noinline]] void grow(std::size_t count) {
    aligned_memory larger{std::max({count * sizeof(T), 2 * memory_.size(), 4 * cache_line}), cache_line};
    copy_bytes(larger.data(), memory_.data(), size_ * sizeof(T));
    memory_.swap(larger);
    if (memory_.is_large() && !larger.is_large()) small_.swap(larger);
  }

  aligned_memory memory_;
  aligned_memory small_;  // Set aside while `memory_` is large, so that the next call need not allocate it.
  std::size_t size_ = 0;
};

using byte_buffer = buffer<std::byte>;

}  // namespace herald::detail
