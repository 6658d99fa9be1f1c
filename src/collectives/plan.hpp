#pragma once

// Which tree a collective uses, and how it cuts its vector. Only speed depends on these choices.

#include "pipeline/schedule.hpp"

#include "collectives/tree.hpp"

namespace herald::collectives {

struct plan {
  tree groups;
  slicing slices;
  /// A longer vector is handled in rounds of this length, which bounds scratch memory.
  std::size_t round_bytes;
  /// Ranks fold for themselves what others could hand them: more arithmetic, and a step less.
  bool exchange = false;
  /// The top level moves many small blocks, which are worth bundling between nodes.
  bool bundle = false;
};

plan plan_broadcast(const detail::schedule& steps, std::size_t bytes, int root);
plan plan_allgather(const detail::schedule& steps, std::size_t total_bytes);
plan plan_reduce(const detail::schedule& steps, std::size_t bytes, std::size_t element_size, int root);
plan plan_allreduce(const detail::schedule& steps, std::size_t bytes, std::size_t element_size);
plan plan_scan(const detail::schedule& steps, std::size_t bytes, std::size_t element_size);

/// Calls round(part) for consecutive parts of `bytes`, and at least once, as ranks must always agree.
template <class Round>
void in_rounds(std::size_t bytes, std::size_t round_bytes, Round round) {
  std::size_t done = 0;
  do {
    const std::size_t length = std::min(round_bytes, bytes - done);
    round(extent{done, done + length});
    done += length;
  } while (done < bytes);
}

}  // namespace herald::collectives
