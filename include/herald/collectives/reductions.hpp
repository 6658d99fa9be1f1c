#pragma once

// Reductions. `op` is any associative callable T(T, T) that does not throw; it need not commute. Ranks are
// combined pairwise in rank order, ((0 1) (2 3)) ((4 5) 6), whatever the algorithm, root, length or machine.

#include <herald/collectives/untyped.hpp>

#include <optional>
#include <span>
#include <type_traits>

namespace herald {

/// Element i of the root's `out` combines element i of every rank's `in`. Other ranks' `out` is ignored.
template <detail::contiguous_values In, detail::output_for<In> Out,
          detail::operation_on<detail::value_of<In>> Op>
void reduce(notifier& n, const In& in, Out&& out, Op op, int root) {
  detail::reduce(n, detail::buffers_of(in, out), detail::combiner_of<detail::value_of<In>>(op), root);
}

/// Like `reduce`, with the result on every rank.
template <detail::contiguous_values In, detail::output_for<In> Out,
          detail::operation_on<detail::value_of<In>> Op>
void allreduce(notifier& n, const In& in, Out&& out, Op op) {
  detail::allreduce(n, detail::buffers_of(in, out), detail::combiner_of<detail::value_of<In>>(op));
}

/// Rank r gets the reduction over ranks 0 to r.
template <detail::contiguous_values In, detail::output_for<In> Out,
          detail::operation_on<detail::value_of<In>> Op>
void scan(notifier& n, const In& in, Out&& out, Op op) {
  detail::scan(n, detail::buffers_of(in, out), detail::combiner_of<detail::value_of<In>>(op));
}

/// Rank r gets the reduction over ranks 0 to r - 1. Rank 0's `out` is left as it was.
template <detail::contiguous_values In, detail::output_for<In> Out,
          detail::operation_on<detail::value_of<In>> Op>
void exscan(notifier& n, const In& in, Out&& out, Op op) {
  detail::exscan(n, detail::buffers_of(in, out), detail::combiner_of<detail::value_of<In>>(op));
}

/// `allreduce` of one value.
template <class T, detail::operation_on<T> Op>
T allreduce(notifier& n, T value, Op op) {
  const std::span one{&value, 1};
  detail::allreduce(n, detail::buffers_of(one, one), detail::combiner_of<T>(op));
  return value;
}

/// `scan` of one value.
template <class T, detail::operation_on<T> Op>
T scan(notifier& n, T value, Op op) {
  const std::span one{&value, 1};
  detail::scan(n, detail::buffers_of(one, one), detail::combiner_of<T>(op));
  return value;
}

/// `exscan` of one value. No rank comes before rank 0, which gets `on_rank_0`: zero, for a number.
template <class T, detail::operation_on<T> Op>
T exscan(notifier& n, T value, Op op, std::type_identity_t<T> on_rank_0 = T()) {
  const std::span one{&value, 1};
  detail::exscan(n, detail::buffers_of(one, one), detail::combiner_of<T>(op));
  return n.rank() == 0 ? on_rank_0 : value;
}

/// Reduces one array, of which each rank holds the next part, of any length, to one value. Every rank gets
/// it, or nothing if the whole array is empty.
template <detail::contiguous_values In, class T = detail::value_of<In>, detail::operation_on<T> Op>
std::optional<T> reduce_array(notifier& n, const In& part, Op op) {
  std::optional<T> total = detail::total_of<T>({std::data(part), std::size(part)}, op);
  const std::span totals{&total, 1};
  detail::reduce_array(n, detail::buffers_of(totals, totals), detail::total_combiner_of<T>(op));
  return total;
}

/// The prefix of such an array: each element of `out` combines all elements up to its own in `part`.
template <detail::contiguous_values In, detail::output_for<In> Out, class T = detail::value_of<In>,
          detail::operation_on<T> Op>
void scan_array(notifier& n, const In& part, Out&& out, Op op) {
  const std::span<const T> values{std::data(part), std::size(part)};
  // No rank follows the last one, so nobody needs its total.
  const std::optional<T> total = n.rank() + 1 < n.size() ? detail::total_of(values, op) : std::nullopt;
  std::optional<T> before;
  const std::span to_before{&before, 1};
  const bool moved = detail::scan_array(n, detail::buffers_of(part, out),
                                        detail::buffers_of(std::span{&total, 1}, to_before),
                                        detail::total_combiner_of<T>(op));
  detail::running_totals<T>(before, {moved ? std::data(out) : values.data(), values.size()}, std::data(out),
                            op);
}

}  // namespace herald
