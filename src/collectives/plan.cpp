#include "collectives/plan.hpp"

#include <herald/collectives/combine.hpp>

namespace herald::collectives {

namespace {

constexpr std::size_t kib = 1024;

// Up to these, one step in which ranks talk directly beats several steps along a tree.
constexpr int flat_ranks = 64;
constexpr std::size_t flat_bytes = 8 * kib;  // Of all ranks together.

constexpr int small_node = 8;
constexpr std::size_t least_doubled_scan = 16 * kib;

constexpr std::size_t least_memory_slice = 4 * kib;
constexpr std::size_t least_network_slice = 128 * kib;
constexpr std::size_t most_bundled_block = 4 * kib;
constexpr std::size_t network_round = 2048 * kib;

class machine {
 public:
  explicit machine(const detail::schedule& steps) : ranks_{steps.size()}, layout_{steps.layout()} {}

  int ranks() const { return ranks_; }
  bool shares_memory() const { return layout_.shares_memory(); }
  bool is_short(std::size_t bytes) const { return bytes <= flat_bytes / ranks_; }

  /// For data that is only moved: level 1 is the node.
  tree moving_tree(std::size_t bytes) const { return tree_of(bytes, layout_.ranks_per_node); }

  /// Reductions pair ranks by powers of two, so level 1 is the largest of those that divides the node.
  tree folding_tree(std::size_t bytes) const {
    return tree_of(bytes, layout_.ranks_per_node & -layout_.ranks_per_node);
  }

  /// Two ranks would spend more on trading slices than they save on arithmetic.
  std::size_t least_slice() const {
    return ranks_ <= 2 ? slicing::never : shares_memory() ? least_memory_slice : least_network_slice;
  }
  std::size_t round_bytes() const { return shares_memory() ? layout_.step_bytes : network_round; }

 private:
  tree tree_of(std::size_t bytes, int local_ranks) const {
    if (shares_memory() || (layout_.nodes != 0 && ranks_ <= flat_ranks && is_short(bytes))) {
      return {ranks_, ranks_};
    }
    return {ranks_, local_ranks > 1 ? local_ranks : tree::widest_radix};
  }

  int ranks_;
  detail::machine_layout layout_;
};

plan plan_folding(const machine& here, std::size_t bytes, std::size_t element_size) {
  // With cuts between batches only, an element meets the same machine code under every plan.
  const std::size_t unit = element_size * detail::batch_length(element_size);
  const std::size_t round = here.round_bytes();
  return {here.folding_tree(bytes),
          {here.least_slice(), unit},
          bytes <= round ? bytes : std::max(unit, round - round % unit)};
}

}  // namespace

plan plan_broadcast(const detail::schedule& steps, std::size_t bytes, int root) {
  const machine here{steps};
  plan chosen{here.moving_tree(bytes), {.favourite = root}, bytes};
  if (chosen.groups.height() > 1) chosen.round_bytes = network_round;
  // In a tall tree, slices keep every level's links busy at once.
  if (chosen.groups.height() > 2) chosen.slices.least = least_network_slice;
  return chosen;
}

plan plan_allgather(const detail::schedule& steps, std::size_t total_bytes) {
  const machine here{steps};
  const std::size_t block = total_bytes / here.ranks();
  return {.groups = here.moving_tree(block),
          .slices = {least_network_slice},
          .round_bytes = total_bytes,
          .bundle = block <= most_bundled_block};
}

plan plan_reduce(const detail::schedule& steps, std::size_t bytes, std::size_t element_size, int root) {
  plan chosen = plan_folding(machine{steps}, bytes, element_size);
  chosen.slices.favourite = root;
  return chosen;
}

plan plan_allreduce(const detail::schedule& steps, std::size_t bytes, std::size_t element_size) {
  const machine here{steps};
  plan chosen = plan_folding(here, bytes, element_size);
  chosen.exchange = here.ranks() <= 2 || here.is_short(bytes);
  return chosen;
}

plan plan_scan(const detail::schedule& steps, std::size_t bytes, std::size_t element_size) {
  const machine here{steps};
  plan chosen = plan_folding(here, bytes, element_size);
  chosen.exchange = here.ranks() <= 2 || (here.is_short(bytes) && chosen.groups.height() == 1);
  // On a small node, a step for each doubling copies less than handing slices to and fro.
  if (here.shares_memory() && here.ranks() <= small_node && bytes >= least_doubled_scan) {
    chosen.groups = {here.ranks(), 2, 2};
    chosen.slices.least = slicing::never;
    chosen.exchange = true;
  }
  return chosen;
}

}  // namespace herald::collectives
