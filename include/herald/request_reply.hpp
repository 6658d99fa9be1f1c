#pragma once

#include <herald/detail/export.h>
#include <herald/notifier.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace herald {
namespace detail {

/// The vectors that a handler fills, without their type. The library keeps them for the next call.
struct reply_vectors {
  virtual ~reply_vectors() = default;
  std::size_t bytes = 0;  ///< That they hold on to.
};

template <class R>
struct reply_vectors_of final : reply_vectors {
  static inline const char type = 0;  // Only its address matters.
  static std::unique_ptr<reply_vectors> make() { return std::make_unique<reply_vectors_of>(); }

  std::vector<std::vector<R>> replies;
};

/// A handler, without its types.
struct replier {
  std::size_t element_size;
  std::size_t alignment;
  const void* type;
  std::unique_ptr<reply_vectors> (*make)();
  void* handler;
  /// Sets `replies[i]` to the answer to request i.
  void (*answer)(void* handler, const raw_inbox& requests, reply_vectors& memory,
                 std::span<const std::byte>* replies);
};

template <class T, class R, class Handler>
void answer_requests(void* handler, const raw_inbox& requests, reply_vectors& memory,
                     std::span<const std::byte>* replies) {
  std::vector<std::vector<R>>& vectors = static_cast<reply_vectors_of<R>&>(memory).replies;
  if (vectors.size() < requests.size()) {
    memory.bytes += (requests.size() - vectors.size()) * sizeof vectors[0];
    vectors.resize(requests.size());
  }
  const auto* const values = reinterpret_cast<const T*>(requests.values().data());
  const std::span<const std::size_t> offsets = requests.offsets();
  for (std::size_t i = 0; i < requests.size(); ++i) {
    std::vector<R>& reply = vectors[i];
    reply.clear();
    memory.bytes -= reply.capacity() * sizeof(R);
    const int from = requests.senders()[i];
    const std::span<const T> request{values + offsets[i], values + offsets[i + 1]};
    (*static_cast<Handler*>(handler))(from, request, reply);
    memory.bytes += reply.capacity() * sizeof(R);
    replies[i] = bytes_of(reply);
  }
}

HERALD_API void request_reply(notifier& n, call requests, const replier& handler, raw_inbox& out);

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
  using vectors = detail::reply_vectors_of<R>;
  auto borrowed = std::ref(handler);
  detail::request_reply(n, detail::payloadv_call(receivers, values, offsets),
                        {sizeof(R), alignof(R), &vectors::type, vectors::make, &borrowed,
                         detail::answer_requests<T, R, decltype(borrowed)>},
                        out.raw());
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
