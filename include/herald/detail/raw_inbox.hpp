#pragma once

#include <herald/detail/export.h>
#include <herald/detail/bytes.hpp>

#include <cstddef>
#include <span>
#include <utility>

namespace herald::detail {

struct inbox_storage;

/// An inbox without its type: values, offsets and senders, in memory that only ever grows.
class HERALD_API raw_inbox {
 public:
  raw_inbox() = default;
  raw_inbox(const raw_inbox& other);
  raw_inbox(raw_inbox&& other) noexcept { swap(other); }
  raw_inbox& operator=(raw_inbox other) noexcept {
    swap(other);
    return *this;
  }
  ~raw_inbox() {
    if (layout_.storage != nullptr) free_storage();
  }

  void swap(raw_inbox& other) noexcept { std::swap(layout_, other.layout_); }

  /// Makes room, and leaves the contents for the caller to write. Offsets count elements.
  void reset(std::size_t messages, std::size_t bytes, std::size_t alignment) {
    const std::size_t padded = round_up(bytes, sizeof(std::size_t));
    const std::size_t needed = padded + (messages + 1) * sizeof(std::size_t) + messages * sizeof(int);
    if (needed > layout_.room.size() || alignment > layout_.alignment) grow(needed, alignment);
    layout_.messages = messages;
    layout_.values = layout_.room.first(bytes);
    layout_.offsets = reinterpret_cast<std::size_t*>(layout_.room.data() + padded);
  }

  std::size_t size() const { return layout_.messages; }
  std::span<std::byte> values() const { return layout_.values; }
  std::span<std::size_t> offsets() const { return {layout_.offsets, size() + 1}; }
  std::span<int> senders() const { return {reinterpret_cast<int*>(layout_.offsets + size() + 1), size()}; }

  /// Whether a `reset` could overwrite input that starts here.
  bool holds(const void* input) const { return contains(layout_.room, input) || contains(values(), input); }

 private:
  friend struct inbox_storage;

  void grow(std::size_t needed, std::size_t alignment);
  void free_storage() noexcept;

  static std::size_t no_offsets;  // The single zero of an inbox that has no memory yet.

  struct layout {
    std::size_t* offsets = &no_offsets;
    std::size_t messages = 0;
    std::span<std::byte> values{};
    std::span<std::byte> room{};
    std::size_t alignment = 1;
    inbox_storage* storage = nullptr;
  } layout_;
};

}  // namespace herald::detail
