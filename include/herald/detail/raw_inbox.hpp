#pragma once

#include <herald/detail/export.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace herald::detail {

/// An inbox without its type: values, offsets and senders in one allocation that only ever grows.
/// Large values may instead be in memory on loan from a node's shared segment.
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
    if (layout_.block != nullptr) release();
  }

  void swap(raw_inbox& other) noexcept {
    std::swap(layout_, other.layout_);
    loan_.swap(other.loan_);
  }

  /// Makes room, and leaves the contents for the caller to write. Offsets count elements.
  void reset(std::size_t messages, std::size_t bytes, std::size_t alignment) {
    const std::size_t padded = (bytes + sizeof(std::size_t) - 1) & ~(sizeof(std::size_t) - 1);
    const std::size_t needed = padded + (messages + 1) * sizeof(std::size_t) + messages * sizeof(int);
    if (needed > layout_.capacity || alignment > layout_.alignment) grow(needed, alignment);
    layout_.messages = messages;
    layout_.values = {layout_.block, bytes};
    layout_.offsets = reinterpret_cast<std::size_t*>(layout_.block + padded);
  }

  /// The same, with the values in `loan()`.
  void reset_on_loan(std::size_t messages, std::size_t bytes, std::size_t alignment) {
    reset(messages, 0, alignment);
    layout_.values = {loan_.get(), bytes};
  }
  std::shared_ptr<std::byte>& loan() { return loan_; }

  std::size_t size() const { return layout_.messages; }
  std::span<std::byte> values() const { return layout_.values; }
  std::span<std::size_t> offsets() const { return {layout_.offsets, size() + 1}; }
  std::span<int> senders() const { return {reinterpret_cast<int*>(layout_.offsets + size() + 1), size()}; }
  std::size_t capacity() const { return layout_.capacity; }

  /// Whether a `reset` could overwrite input that starts here.
  bool holds(const void* input) const {
    const auto distance = [&](const std::byte* start) {
      return reinterpret_cast<std::uintptr_t>(input) - reinterpret_cast<std::uintptr_t>(start);
    };
    return distance(layout_.block) < layout_.capacity || distance(values().data()) < values().size();
  }

 private:
  void grow(std::size_t needed, std::size_t alignment);
  void release() noexcept;

  static std::size_t no_offsets;  // The single zero of an inbox that has no memory yet.

  struct layout {
    std::byte* block = nullptr;
    std::size_t* offsets = &no_offsets;
    std::size_t messages = 0;
    std::span<std::byte> values;
    std::size_t capacity = 0;
    std::size_t alignment = 0;
  } layout_;
  std::shared_ptr<std::byte> loan_;
};

}  // namespace herald::detail
