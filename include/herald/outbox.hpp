#pragma once

#include <herald/detail/export.h>
#include <herald/detail/bytes.hpp>
#include <herald/detail/raw_outbox.hpp>
#include <herald/notifier.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace herald {

/// One growing message per receiver, filled in any order. Only `send` is collective.
///
/// It sends from where you wrote. Its memory follows the values and the receivers, not the number of ranks.
/// Once emptied, it keeps only its small blocks for the next round. It can be moved, but not copied.
template <class T>
class outbox {
  static_assert(detail::check_sendable<T>::value);

 public:
  /// The arguments of `notify_payloadv`, `start_payloadv` or `request_reply`.
  struct packed {
    std::span<const int> receivers;  ///< Each once, in order of first mention.
    std::span<const T> values;
    std::span<const std::size_t> offsets;
  };

  void push(int receiver, T value) {
    std::memcpy(raw_.extend(receiver, sizeof(T)), static_cast<const void*>(&value), sizeof(T));
  }

  /// Appending nothing still makes a message. `values` must not lie in this outbox.
  void append(int receiver, std::span<const T> values) {
    const std::size_t bytes = values.size_bytes();
    detail::copy_bytes(raw_.extend(receiver, bytes), values.data(), bytes);
  }

  /// Appends `count` values for the caller to write, before the outbox next changes.
  std::span<T> extend(int receiver, std::size_t count) {
    if (count > PTRDIFF_MAX / sizeof(T)) detail::raw_outbox::refuse_count(count);
    return {reinterpret_cast<T*>(raw_.extend(receiver, count * sizeof(T))), count};
  }

  /// The number of messages.
  std::size_t size() const { return raw_.receivers().size(); }
  bool empty() const { return size() == 0; }

  /// The receiver's message so far, valid until the outbox next changes.
  std::span<const T> message_to(int receiver) const {
    const std::span<const std::byte> bytes = raw_.message_to(receiver);
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  void clear() { raw_.clear(); }

  /// A copy of the messages end to end, valid until the outbox next changes.
  packed pack() {
    const auto [values, offsets] = raw_.pack();
    return {raw_.receivers(), {reinterpret_cast<const T*>(values), offsets.back()}, offsets};
  }

  /// Delivers the messages in one `notify_payloadv`, and empties the outbox unless that throws.
  inbox<T> send(notifier& n) {
    inbox<T> out;
    send(n, out);
    return out;
  }
  void send(notifier& n, inbox<T>& out) { raw_.send(n, out.raw()); }

 private:
  detail::raw_outbox raw_{sizeof(T), alignof(T)};
};

}  // namespace herald
