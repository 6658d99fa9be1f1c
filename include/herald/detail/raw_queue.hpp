#pragma once

#include <herald/detail/export.h>
#include <herald/detail/raw_outbox.hpp>
#include <herald/notifier.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace herald::detail {

/// A message queue without its type.
class HERALD_API raw_queue {
 public:
  using producer = std::function<void()>;
  /// Takes one or more items from one sender.
  using handler = std::function<void(int sender, std::span<const std::byte> items)>;

  struct item_type {
    std::size_t size;  ///< Above zero.
    std::size_t alignment;
    std::uint64_t tag = 0;  ///< The ranks compare it, as they do the size.
  };

  /// Local. A `buffer_bytes` of zero picks the default.
  raw_queue(const notifier& n, const item_type& item, std::size_t buffer_bytes = 0);
  raw_queue(raw_queue&&) noexcept;
  raw_queue& operator=(raw_queue&&) noexcept;
  ~raw_queue();

  /// Collective. `fault` is bad input that a layer above found: it throws on every rank.
  void run(const producer& produce, const handler& handle, std::string_view fault = {});

  /// Copies one item. In the producer it may then run a round, and so the handler. Once the run has failed it
  /// throws the cause, which `run` throws too even if the caller catches it here.
  void send(int receiver, const void* item);

  /// Stands in for `send`, if that would do no more than copy the item.
  bool send_quickly(int receiver, const void* item, std::size_t size) {
    return outbox_.push_quickly(receiver, item, size);
  }

  std::size_t item_size() const { return outbox_.element_size(); }

 private:
  struct state;

  void run_rounds(const producer& produce);
  bool round();
  void handle_own();
  void call_handler(int sender, std::span<const std::byte> items);
  bool deliver(raw_inbox& arrived, std::string_view fault);
  void stop_others(const char* culprit);

  raw_outbox outbox_;  // First, for C.
  std::unique_ptr<state> state_;
};

}  // namespace herald::detail
