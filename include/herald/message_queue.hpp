#pragma once

#include <herald/detail/raw_queue.hpp>
#include <herald/notifier.hpp>
#include <herald/sendable.hpp>

#include <concepts>
#include <cstddef>
#include <span>

namespace herald {

/// Delivers small items to a handler on their receiver, which may send more, until none is left on any rank.
/// docs/message-queue.md is its manual.
///
/// Each item is handled once, and in order for each sender. The order of all handlers depends on neither
/// timing nor the algorithm. Only `run` is collective. A queue can be moved between runs, but not copied.
template <class T>
class message_queue {
  static_assert(detail::check_sendable<T>::value);

 public:
  /// The producer pauses for a round once it holds `buffer_bytes` for one receiver. Zero picks the default.
  explicit message_queue(const notifier& n, std::size_t buffer_bytes = 0)
      : raw_{n, {sizeof(T), alignof(T)}, buffer_bytes} {}

  /// Calls `produce()` once, and `handle(sender, item)` for each item that is sent to this rank.
  ///
  /// If either throws, this rank rethrows and the others throw `herald::error`. A bad receiver throws that
  /// on all. Items that were not yet handled are then dropped, and the queue works again.
  template <std::invocable Producer, std::invocable<int, const T&> Handler>
  void run(Producer&& produce, Handler&& handle) {
    raw_.run([&produce] { produce(); },
             [&handle](int sender, std::span<const std::byte> bytes) {
               const std::span items{reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
               for (const T& item : items) handle(sender, item);
             });
  }

  /// For the producer and the handler. In the producer, it may run the handler before it returns.
  void send(int receiver, const T& item) {
    if (raw_.send_quickly(receiver, &item, sizeof(T))) return;
    const T copy = item;  // So that the caller's item can stay in registers.
    raw_.send(receiver, &copy);
  }

 private:
  detail::raw_queue raw_;
};

}  // namespace herald
