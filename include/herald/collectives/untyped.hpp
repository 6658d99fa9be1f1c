#pragma once

// The collectives without their types, as src/collectives implements them.

#include <herald/detail/export.h>
#include <herald/collectives/combine.hpp>
#include <herald/detail/values.hpp>
#include <herald/notifier.hpp>

#include <concepts>
#include <cstddef>
#include <span>

namespace herald::detail {

/// A range that can take the elements of `In`. Temporaries such as spans qualify.
template <class Out, class In>
concept output_for = contiguous_values<Out> && requires(Out& out) {
  { std::data(out) } -> std::same_as<value_of<In>*>;
};

struct buffers {
  std::span<const std::byte> in;
  std::span<std::byte> out;
  std::size_t element_size;
};

template <contiguous_values In, output_for<In> Out>
buffers buffers_of(const In& in, Out& out) {
  return {bytes_of(in), writable_bytes_of(out), sizeof(value_of<In>)};
}

HERALD_API void broadcast(notifier& n, const buffers& data, int root);
HERALD_API void scatter(notifier& n, const buffers& data, int root);
HERALD_API void gather(notifier& n, const buffers& data, int root);
HERALD_API void allgather(notifier& n, const buffers& data);
HERALD_API void alltoall(notifier& n, const buffers& data);
HERALD_API void permute(notifier& n, const buffers& data, int destination);

/// These take the values and offsets of a payloadv call, and supply its receivers.
HERALD_API void scatterv(notifier& n, const call& input, int root, raw_inbox& out);
HERALD_API void gatherv(notifier& n, const call& input, int root, raw_inbox& out);
HERALD_API void allgatherv(notifier& n, const call& input, raw_inbox& out);
HERALD_API void alltoallv(notifier& n, const call& input, raw_inbox& out);

HERALD_API void reduce(notifier& n, const buffers& data, const combiner& op, int root);
HERALD_API void allreduce(notifier& n, const buffers& data, const combiner& op);
HERALD_API void scan(notifier& n, const buffers& data, const combiner& op);
HERALD_API void exscan(notifier& n, const buffers& data, const combiner& op);

/// The step between ranks of an array's reduction or prefix: `totals` holds one optional element.
HERALD_API void reduce_array(notifier& n, const buffers& totals, const combiner& op);
/// Returns true if it has moved the array's input to its output, because the two overlap.
HERALD_API bool scan_array(notifier& n, const buffers& array, const buffers& totals, const combiner& op);

}  // namespace herald::detail
