#pragma once

#include <herald/detail/export.h>
#include <herald/notifier.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace herald::detail {

/// An outbox without its type. Each message grows in memory of its own, from which it is sent.
class HERALD_API raw_outbox {
 public:
  /// One receiver's message, and the free room after it.
  struct cursor {
    std::byte* begin = nullptr;
    std::byte* next = nullptr;
    std::byte* end = nullptr;
    int receiver = 0;
    std::uint32_t index = 0;  ///< In `receivers()`.

    bool used() const { return begin != nullptr; }
    bool has_room(int to, std::size_t bytes) const {
      return receiver == to && bytes < static_cast<std::size_t>(end - next);
    }
    std::span<const std::byte> bytes() const { return {begin, next}; }
    std::byte* advance(std::size_t bytes) { return std::exchange(next, next + bytes); }
  };

  struct packed {
    const std::byte* values;
    std::span<const std::size_t> offsets;  ///< In elements.
  };

  raw_outbox(std::size_t element_size, std::size_t alignment) noexcept;
  raw_outbox(raw_outbox&& other) noexcept;
  raw_outbox& operator=(raw_outbox&& other) noexcept;
  ~raw_outbox();

  /// The receiver's cursor, if it is at hand and has more than `bytes` of room.
  cursor* cursor_with_room(int receiver, std::size_t bytes) {
    if (cursor& found = few_[place_of(receiver, few_mask)]; found.has_room(receiver, bytes)) [[likely]]
      return &found;
    if (cursor& found = many_[place_of(receiver, mask_)]; found.has_room(receiver, bytes)) [[likely]]
      return &found;
    return nullptr;
  }

  /// Lengthens the receiver's message by at most PTRDIFF_MAX bytes, and returns the first of them.
  std::byte* extend(int receiver, std::size_t bytes) {
    cursor* const found = cursor_with_room(receiver, bytes);
    return found != nullptr ? found->advance(bytes) : extend_slowly(receiver, bytes);
  }

  /// From now on, `cursor_with_room` finds none that would let a message reach this length.
  void limit_room(std::size_t message_bytes);

  std::span<const int> receivers() const;  ///< In order of first mention.
  std::span<const std::byte> message_to(int receiver) const {
    const cursor& found = mask_ == 0 ? few_[place_of(receiver, few_mask)] : many_[place_of(receiver, mask_)];
    return found.receiver == receiver && found.used() ? found.bytes() : search_for(receiver);
  }

  std::size_t capacity() const;  ///< Of all messages, in bytes.

  packed pack();
  /// Sends the messages, and empties the outbox unless that throws.
  void send(const notifier& n, raw_inbox& out);
  /// The same as part of a layer's call: `input` has its arguments or fault, and gets the messages.
  void send(const notifier& n, call& input, result out);
  void clear();
  /// Cuts a message that exists to no bytes.
  void rewind(int receiver);

  [[noreturn]] static void refuse_count(std::size_t count);

 private:
  class storage;

  static constexpr unsigned few_mask = 31;
  static unsigned place_of(int receiver, unsigned mask) { return static_cast<unsigned>(receiver) & mask; }

  std::span<const std::byte> search_for(int receiver) const;
  std::byte* extend_slowly(int receiver, std::size_t bytes);
  storage& stored();
  void swap(raw_outbox& other) noexcept;

  // Cursors by the low bits of their receiver: all in `few_` until two want one place, then all in `many_`.
  std::array<cursor, few_mask + 1> few_;
  cursor* many_;
  unsigned mask_ = 0;
  std::size_t element_size_;
  std::size_t alignment_;
  storage* storage_ = nullptr;  // Owned. Made on first use.
};

}  // namespace herald::detail
