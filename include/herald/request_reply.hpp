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
  std::vector<std::pair<int, std::size_t>> order_;
  std::vector<int> repliers_;
  raw_inbox by_sender_;
};

/// The buffers of one `request_reply`. A thread keeps them for its next, unless they are large.
template <class T, class R>
struct reply_buffers {
  inbox<T> requests;
  std::vector<R> reply;
  std::vector<R> replies;
  std::vector<std::size_t> offsets;
  reply_path way_back;

  bool worth_keeping() const {
    constexpr std::size_t limit = std::size_t{32} << 20;
    const std::size_t index_bytes = offsets.size() * sizeof(std::size_t);
    return requests.values().size_bytes() + replies.size() * sizeof(R) + index_bytes <= limit;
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
  auto& [requests, reply, replies, reply_offsets, way_back] = *buffers;

  n.notify_payloadv(receivers, values, offsets, requests);

  std::exception_ptr failure;
  try {
    replies.clear();
    reply_offsets.assign(1, 0);
    for (const auto [from, request] : requests) {
      reply.clear();
      handler(from, request, replies.empty() ? replies : reply);  // The first reply needs no copy.
      replies.insert(replies.end(), reply.begin(), reply.end());
      reply_offsets.push_back(replies.size());
    }
  } catch (...) {
    failure = std::current_exception();
  }

  way_back.deliver(n, receivers, detail::payloadv_call(requests.senders(), replies, reply_offsets), failure,
                   out.raw());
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
