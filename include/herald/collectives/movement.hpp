#pragma once

// Collectives that move blocks of one length, the same on every rank.

#include <herald/collectives/untyped.hpp>

namespace herald {

/// Returns once every rank has called it.
HERALD_API void barrier(notifier& n);

/// Copies the root's `data` into that of every other rank.
template <class Data>
  requires detail::output_for<Data, Data>
void broadcast(notifier& n, Data&& data, int root) {
  detail::broadcast(n, detail::buffers_of(data, data), root);
}

/// Rank r's `out` becomes block r of the root's `in`. Other ranks' `in` is ignored.
template <detail::contiguous_values In, detail::output_for<In> Out>
void scatter(notifier& n, const In& in, Out&& out, int root) {
  detail::scatter(n, detail::buffers_of(in, out), root);
}

/// Block r of the root's `out` becomes rank r's `in`. Other ranks' `out` is ignored.
template <detail::contiguous_values In, detail::output_for<In> Out>
void gather(notifier& n, const In& in, Out&& out, int root) {
  detail::gather(n, detail::buffers_of(in, out), root);
}

/// Block r of every `out` becomes rank r's `in`.
template <detail::contiguous_values In, detail::output_for<In> Out>
void allgather(notifier& n, const In& in, Out&& out) {
  detail::allgather(n, detail::buffers_of(in, out));
}

/// Block r of rank s's `out` becomes block s of rank r's `in`.
template <detail::contiguous_values In, detail::output_for<In> Out>
void alltoall(notifier& n, const In& in, Out&& out) {
  detail::alltoall(n, detail::buffers_of(in, out));
}

/// The `out` of rank `destination` becomes this rank's `in`. Every rank must be named exactly once.
template <detail::contiguous_values In, detail::output_for<In> Out>
void permute(notifier& n, const In& in, Out&& out, int destination) {
  detail::permute(n, detail::buffers_of(in, out), destination);
}

}  // namespace herald
