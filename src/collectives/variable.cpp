// Collectives whose blocks differ in length. Each is a single payload call, whose envelopes bring the
// lengths, but for allgatherv by messages. That gathers the lengths first, so that its data can descend a
// tree.

#include "collectives/argument_check.hpp"
#include "collectives/transfer.hpp"
#include "pipeline/pipeline.hpp"

#include <array>
#include <numeric>

namespace herald {

using namespace collectives;

namespace {

std::span<const int> all_ranks(const notifier& n) {
  std::vector<int>& ranks = detail::scratch_of(*detail::state_of(n)).all_ranks;
  if (std::ssize(ranks) < n.size()) {
    ranks.resize(n.size());
    std::iota(ranks.begin(), ranks.end(), 0);
  }
  return std::span{ranks}.first(n.size());
}

void run_as(notifier& n, const argument_check& given, detail::call input, detail::raw_inbox& out) {
  input.arguments = &given.arguments();
  input.single_copy = true;
  input.fault = given.fault();
  detail::run(n, input, {.messages = &out});
}

// Like `holders`, for a vector of which rank r holds the elements offsets[r] up to offsets[r + 1].
struct uneven_holders {
  std::span<const std::size_t> offsets;
  std::size_t element_size;

  extent held_by(int rank) const { return {offsets[rank] * element_size, offsets[rank + 1] * element_size}; }

  template <class Visit>
  void for_each(extent wanted, Visit visit) const {
    if (wanted.empty()) return;
    for (int rank = 0; rank + 1 < std::ssize(offsets); ++rank) {
      if (const extent piece = wanted.within(held_by(rank)); !piece.empty()) visit(rank, piece);
    }
  }
};

// A block's length, and the block itself if it is short, which spares the second gathering.
struct preview {
  std::size_t bytes;
  std::array<std::byte, 56> data;

  bool complete() const { return bytes <= data.size(); }
};

std::span<const preview> gather_previews(schedule& steps, std::span<const std::byte> block) {
  preview mine{block.size(), {}};
  if (mine.complete()) shift_bytes(block, mine.data.data());
  const std::span<std::byte> all = steps.scratch(steps.size() * sizeof mine);
  spread_inputs(steps, reinterpret_cast<const std::byte*>(&mine), holders{0, 1, sizeof mine, all.size()},
                all);
  return {reinterpret_cast<const preview*>(all.data()), all.size() / sizeof mine};
}

}  // namespace

void detail::scatterv(notifier& n, const call& input, int root, raw_inbox& out) try {
  call dealt = input;
  if (n.rank() == root) {
    dealt.receivers = all_ranks(n);
  } else {
    dealt.values = {};
    dealt.offsets = {};
  }
  run_as(n, argument_check{n, "scatterv", input.element_size}.root(root), dealt, out);
} catch (const std::bad_alloc&) {
  end_job_for_memory("scatterv");
}

void detail::gatherv(notifier& n, const call& input, int root, raw_inbox& out) try {
  const std::array<std::size_t, 2> offsets{0, input.values.size() / input.element_size};
  call block = input;
  block.receivers = {&root, 1};
  block.offsets = offsets;
  run_as(n, argument_check{n, "gatherv", input.element_size}.root(root), block, out);
} catch (const std::bad_alloc&) {
  end_job_for_memory("gatherv");
}

void detail::alltoallv(notifier& n, const call& input, raw_inbox& out) try {
  call blocks = input;
  blocks.receivers = all_ranks(n);
  run_as(n, argument_check{n, "alltoallv", input.element_size}, blocks, out);
} catch (const std::bad_alloc&) {
  end_job_for_memory("alltoallv");
}

void detail::allgatherv(notifier& n, const call& input, raw_inbox& out) try {
  const argument_check given{n, "allgatherv", input.element_size};
  if (layout_of(*state_of(n)).shares_memory()) {
    std::vector<std::span<const std::byte>>& copies = scratch_of(*state_of(n)).pieces;
    copies.assign(n.size(), input.values);
    call blocks = input;
    blocks.receivers = all_ranks(n);
    blocks.pieces = copies;
    return run_as(n, given, blocks, out);
  }

  schedule steps = given.begin();
  steps.prefer_single_copy();
  const std::span<const preview> previews = gather_previews(steps, input.values);
  std::size_t total = 0;
  for (const preview& block : previews) total += block.bytes;

  raw_inbox input_memory;
  if (out.holds(input.values.data())) out.swap(input_memory);
  out.reset(previews.size(), total, input.alignment);
  const std::span<std::size_t> offsets = out.offsets();
  offsets[0] = 0;
  for (int rank = 0; rank < steps.size(); ++rank) {
    out.senders()[rank] = rank;
    offsets[rank + 1] = offsets[rank] + previews[rank].bytes / input.element_size;
  }

  if (!std::ranges::all_of(previews, &preview::complete)) {
    return spread_inputs(steps, input.values.data(), uneven_holders{offsets, input.element_size},
                         out.values());
  }
  std::byte* place = out.values().data();
  for (const preview& block : previews) place += shift_bytes({block.data.data(), block.bytes}, place).size();
} catch (const std::bad_alloc&) {
  end_job_for_memory("allgatherv");
}

}  // namespace herald
