// Reduce and allreduce climb a tree. At each level a group's holders fold what its children hold, so after
// the last one the top group holds the result, which then goes to the root or back down to everybody.
// Groups start at multiples of a power of two, so every tree repeats the same pairwise order.

#include "collectives/argument_check.hpp"
#include "collectives/reducer.hpp"

namespace herald {

using namespace collectives;

namespace {

// One round of a reduction on this rank. Partial results lie at their own offsets in `partial`.
class climb {
 public:
  climb(schedule& steps, const plan& chosen, reducer& arithmetic, const std::byte* in,
        std::span<std::byte> partial)
      : steps_{steps},
        plan_{chosen},
        reducer_{arithmetic},
        partial_{partial},
        mine_{in, {0, partial.size()}} {}

  /// Leaves this rank's group at `level` with the total of its ranks, and says who holds that.
  holders up_to(int level) {
    holders to = holders::alone(steps_.rank(), partial_.size());
    for (int next = 1; next <= level; ++next) {
      to = holders_at(next);
      send_pieces(steps_, mine_, to);
      fold_children(next, to);
    }
    return to;
  }

  /// Gives each child of the top group the total of all ranks, in the hands that held its own.
  void exchange() {
    const int top = plan_.groups.height();
    if (!mine_.where.empty()) {
      plan_.groups.for_each_child(steps_.rank(), top, [&](group child) {
        send_pieces(steps_, mine_, plan_.slices.among(child, partial_.size()));
      });
    }
    fold_children(top, holders_at(top - 1));
  }

  const holding& mine() const { return mine_; }

 private:
  holders holders_at(int level) const {
    return plan_.slices.among(plan_.groups.group_of(steps_.rank(), level), partial_.size());
  }

  void fold_children(int level, const holders& to) {
    const extent wanted = to.held_by(steps_.rank());
    if (!wanted.empty()) {
      plan_.groups.for_each_child(steps_.rank(), level, [&](group child) {
        reducer_.expect(plan_.slices.among(child, partial_.size()), wanted, mine_);
      });
    }
    const operand_list operands = reducer_.step();
    reducer_.fold({operands.data(), operands.size()}, wanted.size(), partial_.data() + wanted.begin);
    mine_ = {partial_.data() + wanted.begin, wanted};
  }

  schedule& steps_;
  const plan& plan_;
  reducer& reducer_;
  std::span<std::byte> partial_;
  holding mine_;
};

[[gnu::flatten]] void allreduce_as(detail::operation_name name, notifier& n, const buffers& data,
                                   const detail::combiner& op) {
  schedule steps = argument_check{n, name, data.element_size}.equal_lengths(data).begin();
  const stable_input in{data};
  const plan chosen = plan_allreduce(steps, data.in.size(), data.element_size);
  reducer arithmetic{steps, op, chosen, 0};
  const int level = chosen.groups.height() - (chosen.exchange ? 1 : 0);

  in_rounds(data.in.size(), chosen.round_bytes, [&](extent round) {
    const std::span<std::byte> out = data.out.subspan(round.begin, round.size());
    climb totals{steps, chosen, arithmetic, in.data() + round.begin, out};
    const holders summit = totals.up_to(level);
    if (chosen.exchange) totals.exchange();
    spread(steps, chosen, level, summit, out);
  });
}

}  // namespace

[[gnu::flatten]] void detail::reduce(notifier& n, const buffers& data, const combiner& op, int root) try {
  const bool is_root = n.rank() == root;
  argument_check given{n, "reduce", data.element_size};
  if (is_root) given.require("out", data.out.size(), data.in.size());
  schedule steps = given.root(root).length(data.in.size()).begin();
  const stable_input in{data, !is_root || data.in.data() == data.out.data()};
  const plan chosen = plan_reduce(steps, data.in.size(), data.element_size, root);
  reducer arithmetic{steps, op, chosen, is_root ? 0 : chosen.round_bytes};

  in_rounds(data.in.size(), chosen.round_bytes, [&](extent round) {
    std::byte* const partial = is_root ? data.out.data() + round.begin : arithmetic.workspace();
    climb totals{steps, chosen, arithmetic, in.data() + round.begin, {partial, round.size()}};
    const holders summit = totals.up_to(chosen.groups.height());
    if (summit.single() && summit.first == root) return;
    hand_over(steps, totals.mine(), summit, holders::alone(root, round.size()), partial);
  });
} catch (const std::bad_alloc&) {
  end_job_for_memory("reduce");
}

void detail::allreduce(notifier& n, const buffers& data, const combiner& op) try {
  allreduce_as("allreduce", n, data, op);
} catch (const std::bad_alloc&) {
  end_job_for_memory("allreduce");
}

void detail::reduce_array(notifier& n, const buffers& totals, const combiner& op) try {
  allreduce_as("reduce_array", n, totals, op);
} catch (const std::bad_alloc&) {
  end_job_for_memory("reduce_array");
}

}  // namespace herald
