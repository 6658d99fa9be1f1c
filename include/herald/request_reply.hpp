#pragma once

#include <herald/detail/export.h>
#include <herald/notifier.hpp>

#include <concepts>
#include <cstddef>
#include <exception>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace herald {
namespace detail {

/// The way back of `request_reply`, without its types.
class HERALD_API reply_path {
 public:
  /// Sends `replies`, and fills `out` in the order of `asked`. A `failure` throws on every rank instead.
  void deliver(notifier& n, std::span<const int> asked, call replies, const std::exception_ptr& failure,
               raw_inbox& out);

 private:
  void restore_order(std::span<const int> asked, const call& replies, raw_inbox& out);

  std::vector<std::pair<int, std::size_t>> order_;
  std::vector<int> repliers_;
  std::vector<int> ascending_;
  raw_inbox by_sender_;
};

/// The buffers of one `request_reply`. A thread keeps them for its next, unless they are large.
template <class T, class R>
struct reply_buffers {
  inbox<T> requests;
  std::vector<std::vector<R>> replies;
  std::vector<std::span<const std::byte>> pieces;
  reply_path way_back;
  std::size_t reply_capacity = 0;

  template <class Handler>
  void answer(Handler& handler) {
    if (replies.size() < requests.size()) replies.resize(requests.size());
    pieces.clear();
    for (const auto [from, request] : requests) {
      std::vector<R>& reply = replies[pieces.size()];
      reply.clear();
      reply_capacity -= reply.capacity();
      handler(from, request, reply);
      reply_capacity += reply.capacity();
      pieces.push_back(bytes_of(reply));
    }
  }

  bool worth_keeping() const {
    constexpr std::size_t limit = std::size_t{32} << 20;
    constexpr std::size_t per_request = 64;
    return requests.values().size_bytes() + reply_capacity * sizeof(R) + replies.size() * per_request <=
           limit;
  }
};

}  // namespace detail

/// Sends requests as `notify_payloadv` does, and returns one reply for each, in request order.
///
/// `handler(from, request, reply)` runs once per request that arrives, in inbox order, and appends to an
/// empty `reply`. If it throws, this rank rethrows and the others throw `herald::error`. Collective; only
/// the way there needs discovery. The input may alias `out`.
template <class R, detail::contiguous_values Values, class T = detail::value_of<Values>,
          std::invocable<int, std::span<const T>, std::vector<R>&> Handler>
void request_reply(notifier& n, std::span<const int> receivers, const Values& values,
                   std::span<const std::size_t> offsets, Handler&& handler, inbox<R>& out) {
  // Taken while in use, since a handler may make requests of its own on another communicator.
  thread_local std::unique_ptr<detail::reply_buffers<T, R>> spare;
  auto buffers = spare ? std::move(spare) : std::make_unique<detail::reply_buffers<T, R>>();

  n.notify_payloadv(receivers, values, offsets, buffers->requests);
  std::exception_ptr failure;
  try {
    buffers->answer(handler);
  } catch (...) {
    failure = std::current_exception();
  }

  detail::call replies = detail::payloadv_call(buffers->requests.senders(), std::span<const R>{}, {});
  replies.pieces = buffers->pieces;
  buffers->way_back.deliver(n, receivers, replies, failure, out.raw());
  if (buffers->worth_keeping()) spare = std::move(buffers);
}

template <class R, detail::contiguous_values Values, class T = detail::value_of<Values>,
          std::invocable<int, std::span<const T>, std::vector<R>&> Handler>
inbox<R> request_reply(notifier& n, std::span<const int> receivers, const Values& values,
                       std::span<const std::size_t> offsets, Handler&& handler) {
  inbox<R> out;
  request_reply<R>(n, receivers, values, offsets, handler, out);
  return out;
}

}  // namespace herald
