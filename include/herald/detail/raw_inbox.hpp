#pragma once

#include <herald/detail/export.h>
#include <herald/detail/aligned_memory.hpp>
#include <herald/detail/bytes.hpp>

#include <cstddef>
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
  ~raw_inbox() = default;

  void swap(raw_inbox& other) noexcept {
    block_.swap(other.block_);
    std::swap(layout_, other.layout_);
    loan_.swap(other.loan_);
  }

  /// Makes room, and leaves the contents for the caller to write. Offsets count elements.
  void reset(std::size_t messages, std::size_t bytes, std::size_t alignment) {
    const std::size_t padded = round_up(bytes, sizeof(std::size_t));
    const std::size_t needed = padded + (messages + 1) * sizeof(std::size_t) + messages * sizeof(int);
    if (needed > block_.size() || alignment > block_.alignment()) grow(needed, alignment);
    layout_.messages = messages;
    layout_.values = {block_.data(), bytes};
    layout_.offsets = reinterpret_cast<std::size_t*>(block_.data() + padded);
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
  std::size_t capacity() const { return block_.size(); }

  /// Whether a `reset` could overwrite input that starts here.
  bool holds(const void* input) const {
    return contains({block_.data(), block_.size()}, input) || contains(values(), input);
  }

 private:
  void grow(std::size_t needed, std::size_t alignment);

  static std::size_t no_offsets;  // The single zero of an inbox that has no memory yet.

  aligned_memory block_;
  struct layout {
    std::size_t* offsets = &no_offsets;
    std::size_t messages = 0;
    std::span<std::byte> values;
  } layout_;
  std::shared_ptr<std::byte> loan_;
};

}  // namespace herald::detail
