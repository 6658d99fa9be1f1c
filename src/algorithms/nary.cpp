// nary: the ranks are the leaves of a tree, and a rank's number has one digit for each level. From the bottom
// up, a rank sends each envelope to the sibling that has its destination's digit for that level. All
// envelopes of a subtree for one receiver thus meet on one rank, and travel on together.
//
// Cost: one round a level, of (width - 1) messages; memory for the envelopes that pass through.
// It terminates because the tree fixes every rank's partners, and each sends to all of them, if only an empty
// message. Every rank therefore hears from every other, which completes the agreement.

#include "algorithms/classic.hpp"

#include <algorithm>

namespace herald::detail {
namespace {

struct level {
  std::int64_t stride;  // The ranks in each child of a subtree.
  std::int64_t width;   // Its children.
  std::vector<int> receivers;
  std::vector<int> senders;

  // If the last subtree lacks the sibling, the rank in its place in the subtree before stands in. Negative if
  // there is none before; then no destination has those digits.
  int next_hop(int rank, std::int64_t destination, int ranks) const {
    const std::int64_t sibling = rank + (destination / stride % width - rank / stride % width) * stride;
    return static_cast<int>(sibling < ranks ? sibling : sibling - stride * width);
  }
};

level plan_level(const group& ranks, std::int64_t stride, std::int64_t width) {
  level plan{stride, std::min(width, (ranks.size + stride - 1) / stride), {}, {}};
  const std::int64_t span = stride * plan.width;
  for (std::int64_t digit = 0; digit < plan.width; ++digit) {
    const int hop = plan.next_hop(ranks.rank, digit * stride, ranks.size);
    if (hop >= 0 && hop != ranks.rank) plan.receivers.push_back(hop);
  }
  std::ranges::sort(plan.receivers);

  // The siblings, and perhaps their counterparts in the next subtree.
  const std::int64_t first = ranks.rank - ranks.rank % span + ranks.rank % stride;
  for (std::int64_t other = first; other < std::min<std::int64_t>(first + 2 * span, ranks.size);
       other += stride) {
    const int sender = static_cast<int>(other);
    if (sender != ranks.rank && plan.next_hop(sender, ranks.rank, ranks.size) == ranks.rank)
      plan.senders.push_back(sender);
  }
  return plan;
}

// The bottom fills first, then the top, then the interior.
std::vector<level> plan_levels(const group& ranks, const algo::nary& widths) {
  std::vector<level> levels;
  for (std::int64_t stride = 1; stride < ranks.size; stride *= levels.back().width) {
    const bool is_top = stride * widths.top >= ranks.size;
    levels.push_back(plan_level(ranks, stride,
                                stride == 1 ? widths.bottom
                                : is_top    ? widths.top
                                            : widths.interior));
  }
  return levels;
}

class nary final : public classic_algorithm {
 public:
  nary(const group& members, std::string name, const algo::nary& widths)
      : classic_algorithm{members, std::move(name), inline_bytes(members, widths)},
        levels_{plan_levels(ranks, widths)} {}

 private:
  task run(exchange& x) override {
    for (const level& step : levels_) {
      x.isend_via([&](int destination) { return step.next_hop(ranks.rank, destination, ranks.size); },
                  step.receivers);
      co_await x.recv(step.senders);
      co_await x.wait_sends();
    }
  }

  // Eager data is copied at every level, so a tree of more than two carries less.
  static std::size_t inline_bytes(const group& members, const algo::nary& widths) {
    return members.size <= std::int64_t{widths.top} * widths.bottom ? usual_inline_bytes : 256;
  }

  std::vector<level> levels_;
};

}  // namespace

std::unique_ptr<classic_algorithm> make_nary(const group& ranks, const algorithm& choice) {
  const std::vector<int>& given = choice.parameters;
  const int even = even_radix(ranks.size, 4);
  const algo::nary widths =
      given.empty() ? algo::nary{even, even, even} : algo::nary{given[0], given[1], given[2]};
  return std::make_unique<nary>(ranks, to_string(widths), widths);
}

std::unique_ptr<classic_algorithm> make_binary(const group& ranks, const algorithm& choice) {
  return std::make_unique<nary>(ranks, choice.name, algo::nary{2, 2, 2});
}

}  // namespace herald::detail
