#pragma once

#include <herald/detail/cursors.h>
#include <herald/detail/export.h>
#include <herald/notifier.hpp>

#include <cstddef>
#include <span>
#include <utility>

namespace herald::detail {

inline bool is_used(const herald_cursor& message) { return message.begin != nullptr; }
inline std::span<const std::byte> contents_of(const herald_cursor& message) {
  return std::as_bytes(std::span{message.begin, message.next});
}
inline std::byte* advance(herald_cursor& message, std::size_t bytes) {
  return reinterpret_cast<std::byte*>(std::exchange(message.next, message.next + bytes));
}

/// An outbox without its type. Each message grows in memory of its own, from which it is sent.
class HERALD_API raw_outbox {
 public:
  struct packed {
    const std::byte* values;
    std::span<const std::size_t> offsets;  ///< In elements.
  };

  raw_outbox(std::size_t element_size, std::size_t alignment) noexcept;
  raw_outbox(raw_outbox&& other) noexcept;
  raw_outbox& operator=(raw_outbox&& other) noexcept;
  ~raw_outbox();

  /// Appends one element, if that takes no more than a copy.
  bool push_quickly(int receiver, const void* element, std::size_t size) {
    return herald_push_quickly(&cursors_, receiver, element, size);
  }

  /// Lengthens the receiver's message by at most PTRDIFF_MAX bytes, and returns the first of them.
  std::byte* extend(int receiver, std::size_t bytes) {
    herald_cursor* const found = herald_cursor_with_room(&cursors_, receiver, bytes);
    return found != nullptr ? advance(*found, bytes) : extend_slowly(receiver, bytes);
  }

  std::size_t element_size() const { return cursors_.element_size; }

  /// From now on, `push_quickly` lets no message reach this length.
  void limit_room(std::size_t message_bytes);

  std::span<const int> receivers() const;  ///< In order of first mention.
  std::span<const std::byte> message_to(int receiver) const {
    const auto place = static_cast<unsigned>(receiver);
    const herald_cursor& found =
        cursors_.mask == 0 ? cursors_.few[place % herald_few_cursors] : cursors_.many[place & cursors_.mask];
    return found.receiver == receiver && is_used(found) ? contents_of(found) : search_for(receiver);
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

  std::span<const std::byte> search_for(int receiver) const;
  std::byte* extend_slowly(int receiver, std::size_t bytes);
  storage& stored();
  void swap(raw_outbox& other) noexcept;

  herald_cursors cursors_;  // First, for C.
  std::size_t alignment_;
  storage* storage_ = nullptr;  // Owned. Made on first use.
};

}  // namespace herald::detail
