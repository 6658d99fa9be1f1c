#pragma once

// Collectives whose blocks differ in length. Nobody states what they will receive: the result is an inbox.
// A form that takes its result last reuses that memory, and its input may alias it.

#include <herald/collectives/untyped.hpp>
#include <herald/inbox.hpp>

namespace herald {

/// Rank r gets one message: the root's values[offsets[r]] up to values[offsets[r + 1]]. Other ranks' values
/// and offsets are ignored.
template <detail::contiguous_values Values>
void scatterv(notifier& n, const Values& values, std::span<const std::size_t> offsets, int root,
              inbox<detail::value_of<Values>>& out) {
  detail::scatterv(n, detail::payloadv_call({}, values, offsets), root, out.raw());
}
template <detail::contiguous_values Values, class T = detail::value_of<Values>>
inbox<T> scatterv(notifier& n, const Values& values, std::span<const std::size_t> offsets, int root) {
  inbox<T> out;
  herald::scatterv(n, values, offsets, root, out);
  return out;
}

/// The root gets each rank's `values` as one message. The others get none.
template <detail::contiguous_values Values>
void gatherv(notifier& n, const Values& values, int root, inbox<detail::value_of<Values>>& out) {
  detail::gatherv(n, detail::payloadv_call({}, values, {}), root, out.raw());
}
template <detail::contiguous_values Values, class T = detail::value_of<Values>>
inbox<T> gatherv(notifier& n, const Values& values, int root) {
  inbox<T> out;
  herald::gatherv(n, values, root, out);
  return out;
}

/// Every rank gets each rank's `values` as one message.
template <detail::contiguous_values Values>
void allgatherv(notifier& n, const Values& values, inbox<detail::value_of<Values>>& out) {
  detail::allgatherv(n, detail::payloadv_call({}, values, {}), out.raw());
}
template <detail::contiguous_values Values, class T = detail::value_of<Values>>
inbox<T> allgatherv(notifier& n, const Values& values) {
  inbox<T> out;
  herald::allgatherv(n, values, out);
  return out;
}

/// Rank r gets one message from each rank: its values[offsets[r]] up to values[offsets[r + 1]].
template <detail::contiguous_values Values>
void alltoallv(notifier& n, const Values& values, std::span<const std::size_t> offsets,
               inbox<detail::value_of<Values>>& out) {
  detail::alltoallv(n, detail::payloadv_call({}, values, offsets), out.raw());
}
template <detail::contiguous_values Values, class T = detail::value_of<Values>>
inbox<T> alltoallv(notifier& n, const Values& values, std::span<const std::size_t> offsets) {
  inbox<T> out;
  herald::alltoallv(n, values, offsets, out);
  return out;
}

}  // namespace herald
