#pragma once

#include <herald/detail/export.h>

#include <cstddef>
#include <span>
#include <utility>

namespace herald::detail {

/// At least as many uninitialised bytes as were asked for, with an alignment that is known only at run time.
class HERALD_API aligned_memory {
 public:
  aligned_memory() = default;
  aligned_memory(std::size_t size, std::size_t alignment);
  aligned_memory(aligned_memory&& other) noexcept { swap(other); }
  aligned_memory& operator=(aligned_memory other) noexcept {
    swap(other);
    return *this;
  }
  ~aligned_memory() {
    if (data() != nullptr) release();
  }

  void swap(aligned_memory& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(alignment_, other.alignment_);
  }

  std::byte* data() const { return bytes_.data(); }
  std::size_t size() const { return bytes_.size(); }
  std::size_t alignment() const { return alignment_; }

 private:
  void release() noexcept;

  std::span<std::byte> bytes_;
  std::size_t alignment_ = 0;
};

}  // namespace herald::detail
