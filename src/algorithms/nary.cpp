// nary: the ranks are the leaves of a tree. At each level, from the root down, a rank hands each record to
// its counterpart in the child that holds the record's receiver.
//
// Cost: one round a level, of (width - 1) messages; memory for the records that pass through.
// It terminates because the tree fixes every rank's partners, and each sends to all of them, if only an
// empty frame. Every rank therefore hears from every other, which completes the verdict.

#include "algorithms/forwarder.hpp"
#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"

namespace herald::detail {
namespace {

// The subtree that a rank is in at one level. Its children differ in size by one at most, so that an
// awkward rank count burdens nobody.
struct subtree {
  std::int64_t first;
  std::int64_t size;
  std::int64_t children;

  int start_of(int child) const { return static_cast<int>(first + child * size / children); }
  int size_of(int child) const { return start_of(child + 1) - start_of(child); }
  int child_of(int rank) const { return static_cast<int>(((rank - first + 1) * children - 1) / size); }
};

struct level {
  subtree tree;
  std::vector<int> counterparts;  // One for each child; this rank for its own.
  std::vector<int> sources;
};

level plan_level(const subtree& tree, int rank) {
  level plan{tree, {}, {}};
  const int own = tree.child_of(rank);
  const int place = rank - tree.start_of(own);
  for (int child = 0; child < tree.children; ++child) {
    plan.counterparts.push_back(tree.start_of(child) + place % tree.size_of(child));
  }
  for (int back = 1; back < tree.children; ++back) {
    const int child = static_cast<int>((own - back + tree.children) % tree.children);
    for (int other = place; other < tree.size_of(child); other += tree.size_of(own)) {
      plan.sources.push_back(tree.start_of(child) + other);
    }
  }
  return plan;
}

std::vector<level> plan_levels(const group& ranks, const algo::nary& widths) {
  // How many ranks a child can hold at each level: bottom fills first, then top, then interior.
  std::vector<std::int64_t> capacities{1, widths.bottom};
  while (capacities.back() * widths.top < ranks.size)
    capacities.push_back(capacities.back() * widths.interior);

  std::vector<level> levels;
  subtree tree{0, ranks.size, 0};
  for (; !capacities.empty(); capacities.pop_back()) {
    tree.children = (tree.size + capacities.back() - 1) / capacities.back();
    if (tree.children > 1) levels.push_back(plan_level(tree, ranks.rank));
    const int own = tree.child_of(ranks.rank);
    tree = {tree.start_of(own), tree.size_of(own), 0};
  }
  return levels;
}

class nary final : public forwarder {
 public:
  // Carried content is copied at every level, so a deep tree carries less.
  nary(const group& members, std::vector<level> levels, std::string name, std::size_t inline_bytes)
      : forwarder{members, inline_bytes}, levels_{std::move(levels)}, name_{std::move(name)} {}

  task forward(post& call) override {
    for (const level& step : levels_) {
      for (const int peer : step.counterparts) {
        if (peer != ranks.rank) call.mail.frame(peer);
      }
      sort_out(call.mail, ranks.rank,
               [&](const record& label) { return step.counterparts[step.tree.child_of(label.via)]; });
      co_await call.mail.trade(ranks, step.sources, call.agreed);
    }
  }

  std::string description() const override { return name_; }

 private:
  std::vector<level> levels_;
  std::string name_;
};

std::unique_ptr<forwarder> make_tree(const group& ranks, const algo::nary& widths, std::string name) {
  const bool shallow = ranks.size <= std::int64_t{widths.top} * widths.bottom;
  return std::make_unique<nary>(ranks, plan_levels(ranks, widths), std::move(name),
                                shallow ? forwarder::eager_bytes : 256);
}

}  // namespace

std::unique_ptr<forwarder> nary_stage(const group& ranks, const algo::nary& widths) {
  return make_tree(ranks, widths, to_string(widths));
}

std::unique_ptr<forwarder> nary_stage(const group& ranks) {
  const int width = even_radix(ranks.size, 4);
  return nary_stage(ranks, {width, width, width});
}

std::unique_ptr<router> make_nary(const recipe& order) {
  const std::vector<int>& given = order.choice.parameters;
  return given.empty() ? nary_stage(order.ranks) : nary_stage(order.ranks, {given[0], given[1], given[2]});
}

std::unique_ptr<router> make_binary(const recipe& order) {
  return make_tree(order.ranks, {2, 2, 2}, "binary");
}

}  // namespace herald::detail
