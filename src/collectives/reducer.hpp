#pragma once

// The arithmetic of a reduction: gathers one step's operands, and combines them pairwise in rank order.

#include <herald/collectives/combine.hpp>

#include "collectives/transfer.hpp"

#include <boost/container/small_vector.hpp>

namespace herald::collectives {

/// The starts of equally long vectors, in rank order. They may be unaligned.
using operand_list = boost::container::small_vector<const std::byte*, 128>;

class reducer {
 public:
  /// Takes the schedule's scratch memory, and leaves `workspace_bytes` of it to the caller.
  reducer(detail::schedule& steps, const detail::combiner& op, const plan& chosen,
          std::size_t workspace_bytes);

  std::byte* workspace() const { return workspace_; }

  /// Lists, as the coming step's next operand, the bytes `wanted` of the vector that `from` holds. `mine` is
  /// read if this rank is one of those holders.
  void expect(const holders& from, extent wanted, const holding& mine);

  /// Runs the step, and returns the operands, which last until the next one.
  operand_list step();

  /// Combines the operands as ((0 1) (2 3)) ((4 5) 6). `out` is aligned, and may be one of them.
  void fold(std::span<const std::byte* const> operands, std::size_t bytes, std::byte* out) const;

 private:
  void fold_tile(std::span<const std::byte* const> operands, extent tile, std::byte* out,
                 std::byte* spare) const;
  const std::byte* value_of(std::span<const std::byte* const> operands, extent tile, std::byte* spare) const;

  detail::schedule& steps_;
  detail::combiner op_;
  std::size_t tile_bytes_;
  std::byte* tiles_;    // Partial results, small enough to stay in the first-level cache.
  std::byte* landing_;  // Operands that arrive in pieces.
  std::byte* workspace_;
  std::size_t landed_ = 0;
  operand_list expected_;  // Null where the operand is borrowed.
};

}  // namespace herald::collectives
