#pragma once

#include <herald/detail/collective_arguments.hpp>

#include "base/transfers.hpp"

#include <cstddef>
#include <span>
#include <string_view>

namespace herald::detail {

struct notifier_state;
struct pipeline;
struct collective_scratch;

/// How a communicator lies on the machine, as far as its notifier knows. The same on every rank.
struct machine_layout {
  int nodes = 0;               ///< 0: not known, as under a classic algorithm.
  int ranks_per_node = 0;      ///< Non-zero if every node holds this many consecutive ranks.
  std::size_t step_bytes = 0;  ///< On one node: what a rank can write in one step. Otherwise 0.

  bool shares_memory() const { return step_bytes != 0; }
};

/// These finish the calls in flight, to give the same on every rank.
machine_layout layout_of(notifier_state& owner);
collective_scratch& scratch_of(notifier_state& owner);

/// Right after a blocking call: a number for it, the same on every rank.
std::uint64_t call_number(const notifier_state& owner);

/// A blocking collective operation, as steps in which each rank knows both its receivers and its senders.
///
/// All ranks take the same number of steps. The first one carries the agreement on `arguments` and `fault`,
/// and throws `herald::error` on every rank before it writes anything. Under a named algorithm each step
/// runs that algorithm; under "auto" later steps only move data. A step has at most one block for each
/// ordered pair of ranks, listed by ascending peer; a rank may be its own peer. Blocks sent from the same
/// address to successive peers cross shared memory once. What a step receives must not overlap what it
/// sends, except for a block that a rank sends to itself.
class schedule {
 public:
  schedule(notifier_state& owner, const collective_arguments& arguments, std::string_view fault = {});
  schedule(const schedule&) = delete;
  schedule& operator=(const schedule&) = delete;
  ~schedule();

  int rank() const { return rank_; }
  int size() const { return size_; }
  machine_layout layout() const;

  /// Whether the first step is over, so that results may be written.
  bool has_agreed() const { return past_first_step_; }

  void send(int peer, std::span<const std::byte> block);
  void receive(int peer, std::span<std::byte> block);
  /// Like `receive`, but leaves the block where it arrives, which spares a copy. See `borrowed`.
  void borrow(int peer, std::size_t bytes);

  /// On one node, lets the kernel copy large blocks between processes from now on. That suits blocks that
  /// are only moved. Shared memory is quicker for those that were just written, or are read at once.
  void prefer_single_copy() { kind_ = data_kind::at_rest; }

  /// Runs what was listed since the last step. Bundling packs small blocks between two nodes into one
  /// message, at the price of a global round; the first step always does.
  void step(bool bundle = false);

  /// The last step's borrowed blocks, in the order listed. They may be unaligned, and last until the next
  /// step begins, so they cannot be sent on.
  std::span<const std::byte* const> borrowed() const;

  /// Memory aligned to 64 bytes, until the next request or the end of the operation.
  std::span<std::byte> scratch(std::size_t bytes);

 private:
  void expect(int peer, std::byte* place, std::size_t bytes);

  notifier_state& owner_;
  pipeline& line_;
  collective_arguments arguments_;
  std::string_view fault_;
  int rank_;
  int size_;
  bool past_first_step_ = false;
  data_kind kind_ = data_kind::blocks;
};

}  // namespace herald::detail
