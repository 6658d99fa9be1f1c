#pragma once

#include <herald/detail/raw_outbox.hpp>
#include <herald/notifier.hpp>

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

namespace herald {

/// One growing message per receiver, filled in any order. Only `send` is collective.
///
/// Filled receiver by receiver, it sends from where you wrote. Otherwise it first copies each value once.
/// Its memory follows the values and the receivers, not the number of ranks, and is kept for the next round.
template <class T>
class outbox {
  static_assert(std::is_trivially_copyable_v<T>, "herald sends bytes, so T must be trivially copyable");

 public:
  /// The arguments of `notify_payloadv`, `start_payloadv` or `request_reply`.
  struct packed {
    std::span<const int> receivers;  ///< Each once, in order of first mention.
    std::span<const T> values;
    std::span<const std::size_t> offsets;
  };

  void push(int receiver, T value) { std::memcpy(extend(receiver, 1).data(), &value, sizeof(T)); }

  /// Appending nothing still makes a message.
  void append(int receiver, std::span<const T> values) {
    const std::span<T> room = extend(receiver, values.size());
    if (!room.empty()) std::memcpy(room.data(), values.data(), room.size_bytes());
  }

  /// Appends `count` values for the caller to write, before the outbox next changes.
  std::span<T> extend(int receiver, std::size_t count) {
    const std::size_t first = raw_.extend(receiver, count);
    return {reinterpret_cast<T*>(raw_.arena()) + first, count};
  }

  /// The number of messages.
  std::size_t size() const { return raw_.messages(); }
  bool empty() const { return size() == 0; }

  /// The number of values so far in the receiver's message.
  std::size_t length(int receiver) const { return raw_.length(receiver); }

  void clear() { raw_.clear(); }

  /// The messages end to end, valid until the outbox next changes.
  packed pack() {
    const auto [receivers, values, offsets] = raw_.pack();
    return {receivers, {reinterpret_cast<const T*>(values), offsets.back()}, offsets};
  }

  /// Delivers the messages in one `notify_payloadv`, and empties the outbox unless that throws.
  inbox<T> send(notifier& n) {
    inbox<T> out;
    send(n, out);
    return out;
  }
  void send(notifier& n, inbox<T>& out) {
    const auto [receivers, values, offsets] = pack();
    n.notify_payloadv(receivers, values, offsets, out);
    clear();
  }

 private:
  detail::raw_outbox raw_{sizeof(T), alignof(T)};
};

}  // namespace herald
