// Collectives that move blocks of one length. Broadcast and allgather descend a tree, so that data enters
// each node once. The others have a different block for each pair of ranks, which takes a single step.

#include <herald/collectives/movement.hpp>

#include "collectives/argument_check.hpp"
#include "collectives/transfer.hpp"
#include "pipeline/pipeline.hpp"

namespace herald {

using namespace collectives;

void barrier(notifier& n) {
  detail::collectively("barrier", [&] { schedule{*detail::state_of(n), {"barrier"}}.step(); });
}

[[gnu::flatten]] void detail::broadcast(notifier& n, const buffers& data, int root) try {
  schedule steps =
      argument_check{n, "broadcast", data.element_size}.root(root).length(data.out.size()).begin();
  steps.prefer_single_copy();
  const plan chosen = plan_broadcast(steps, data.out.size(), root);
  in_rounds(data.out.size(), chosen.round_bytes, [&](extent round) {
    const std::span<std::byte> part = data.out.subspan(round.begin, round.size());
    const holders source = holders::alone(root, part.size());
    const holders top = chosen.slices.among({0, steps.size()}, part.size());
    if (!top.single())
      hand_over(steps, slice_of(part.data(), source, steps.rank()), source, top, part.data());
    spread(steps, chosen, chosen.groups.height(), top, part);
  });
} catch (const std::bad_alloc&) {
  end_job_for_memory("broadcast");
}

void detail::scatter(notifier& n, const buffers& data, int root) try {
  const std::size_t block = data.out.size();
  const bool is_root = n.rank() == root;
  argument_check given{n, "scatter", data.element_size};
  if (is_root) given.require("in", data.in.size(), block * n.size());
  schedule steps = given.root(root).length(block).begin();
  steps.prefer_single_copy();

  // A schedule copies a rank's own block last if it must, so the root's `out` may lie anywhere in its `in`.
  for (int peer = 0; is_root && peer < steps.size(); ++peer)
    steps.send(peer, data.in.subspan(peer * block, block));
  steps.receive(root, data.out);
  steps.step();
} catch (const std::bad_alloc&) {
  end_job_for_memory("scatter");
}

[[gnu::flatten]] void detail::gather(notifier& n, const buffers& data, int root) try {
  const std::size_t block = data.in.size();
  const bool is_root = n.rank() == root;
  argument_check given{n, "gather", data.element_size};
  if (is_root) given.require("out", data.out.size(), block * n.size());
  schedule steps = given.root(root).length(block).begin();
  steps.prefer_single_copy();

  const holders sources{0, 1, block, block * steps.size()};
  const stable_input in{data, !is_root || data.in.data() == data.out.data() + root * block};
  hand_over(steps, {in.data(), sources.held_by(steps.rank())}, sources, holders::alone(root, sources.bytes),
            data.out.data());
} catch (const std::bad_alloc&) {
  end_job_for_memory("gather");
}

[[gnu::flatten]] void detail::allgather(notifier& n, const buffers& data) try {
  const std::size_t block = data.in.size();
  schedule steps = argument_check{n, "allgather", data.element_size}
                       .length(block)
                       .require("out", data.out.size(), block * n.size())
                       .begin();
  steps.prefer_single_copy();
  const stable_input in{data, data.in.data() == data.out.data() + steps.rank() * block};
  spread_inputs(steps, in.data(), holders{0, 1, block, data.out.size()}, data.out);
} catch (const std::bad_alloc&) {
  end_job_for_memory("allgather");
}

namespace {

// Sends block i of `in` to rank to.first + i, and takes block i of `out` from rank from.first + i. In place,
// what a round sends is set aside first, so rounds bound that copy.
void swap_blocks(schedule& steps, const buffers& data, group to, group from) {
  constexpr std::size_t round_bytes = std::size_t{8} << 20;
  constexpr std::size_t least_piece = std::size_t{64} << 10;
  const std::size_t block = data.in.size() / to.size;
  const stable_input in{data};
  const bool in_place = in.data() == data.out.data();
  steps.prefer_single_copy();

  in_rounds(block, std::max(least_piece, round_bytes / to.size), [&](extent round) {
    std::byte* aside = in_place ? steps.scratch(round.size() * to.size).data() : nullptr;
    for (int i = 0; i < to.size; ++i) {
      std::span piece{in.data() + i * block + round.begin, round.size()};
      if (in_place) piece = shift_bytes(piece, aside + i * round.size());
      steps.send(to.first + i, piece);
      steps.receive(from.first + i, data.out.subspan(i * block + round.begin, round.size()));
    }
    steps.step();
  });
}

}  // namespace

void detail::alltoall(notifier& n, const buffers& data) try {
  argument_check given{n, "alltoall", data.element_size};
  if (const std::size_t length = data.in.size() / data.element_size; length % n.size() != 0) {
    given.blame("in has length " + std::to_string(length) + ", which is not a multiple of " +
                std::to_string(n.size()) + " ranks");
  }
  schedule steps = given.equal_lengths(data).begin();
  swap_blocks(steps, data, {0, steps.size()}, {0, steps.size()});
} catch (const std::bad_alloc&) {
  end_job_for_memory("alltoall");
}

void detail::permute(notifier& n, const buffers& data, int destination) try {
  std::vector<int>& senders = scratch_of(*state_of(n)).senders;
  constexpr collective_arguments discovery{"permute"};
  run(n, {.receivers = {&destination, 1}, .arguments = &discovery}, {.senders = &senders});

  argument_check given{n, "permute", data.element_size};
  if (senders.size() != 1) {
    given.blame("the destinations are not a permutation: " + std::to_string(senders.size()) +
                " ranks name this one");
  }
  schedule steps = given.equal_lengths(data).begin();
  swap_blocks(steps, data, {destination, 1}, {senders[0], 1});
} catch (const std::bad_alloc&) {
  end_job_for_memory("permute");
}

}  // namespace herald
