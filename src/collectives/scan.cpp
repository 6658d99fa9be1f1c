// Scans, after Sklansky: at each level a prefix takes in the totals of the sibling groups to its left. That
// makes rank r's result the very tree that reduces ranks 0 to r, bit for bit.
//
// On few ranks each does its own folding. Otherwise the holders of a level-1 group, here a cell, do the work
// for all its ranks. They compute the prefixes within the cell, swap totals with the cells that lie alike in
// sibling groups, and hand each rank its row.

#include "collectives/argument_check.hpp"
#include "collectives/reducer.hpp"

#include <array>

namespace herald {

using namespace collectives;

namespace {

enum class reach { inclusive, exclusive };

// One round in which each rank folds for itself. The last rank of a group has that group's total, and sends
// it to all ranks of the siblings on the right.
void scan_directly(schedule& steps, const tree& groups, reducer& arithmetic, reach kind, const std::byte* in,
                   std::span<std::byte> out) {
  const int rank = steps.rank();
  const extent whole{0, out.size()};
  const std::byte* total = in;
  const std::byte* prefix = kind == reach::inclusive ? in : nullptr;

  for (int level = 1; level <= groups.height(); ++level) {
    const int end = groups.group_of(rank, level).end();
    if (rank + 1 == groups.group_of(rank, level - 1).end()) {
      for (int peer = rank + 1; peer < end; ++peer) steps.send(peer, {total, out.size()});
    }
    groups.for_each_child(rank, level, [&](group sibling) {
      if (sibling.end() <= rank) arithmetic.expect(holders::alone(sibling.end() - 1, out.size()), whole, {});
    });
    operand_list operands = arithmetic.step();
    if (operands.empty()) continue;

    if (kind == reach::exclusive && rank + 1 == end && end < steps.size()) {
      operands.push_back(std::exchange(total, arithmetic.workspace()));
      arithmetic.fold({operands.data(), operands.size()}, out.size(), arithmetic.workspace());
      operands.pop_back();
    }
    if (prefix != nullptr) operands.push_back(prefix);
    arithmetic.fold({operands.data(), operands.size()}, out.size(), out.data());
    prefix = out.data();
    if (kind == reach::inclusive) total = prefix;
  }
  if (prefix != nullptr) shift_bytes({prefix, out.size()}, out.data());
}

// One round of a scan by cells. Row i of the workspace becomes this rank's slice of the result of the cell's
// rank i. One more row holds the total of the group reached so far.
class cell_scan {
 public:
  cell_scan(schedule& steps, const plan& chosen, reducer& arithmetic, reach kind, std::size_t bytes)
      : steps_{steps},
        plan_{chosen},
        reducer_{arithmetic},
        shift_{kind == reach::exclusive ? 1 : 0},
        cell_{chosen.groups.group_of(steps.rank(), 1)},
        holders_{chosen.slices.among(cell_, bytes)},
        slice_{holders_.held_by(steps.rank())},
        first_row_{shift_} {}

  static std::size_t workspace_bytes(const schedule& steps, const plan& chosen, std::size_t bytes) {
    const group cell = chosen.groups.group_of(steps.rank(), 1);
    // A shorter last round has fewer holders, whose slices may be longer.
    const std::size_t longest =
        std::max(chosen.slices.among(cell, chosen.round_bytes).slice,
                 bytes == 0 ? 0 : chosen.slices.among(cell, bytes % chosen.round_bytes).slice);
    return (cell.size + 1) * longest;
  }

  void run(const std::byte* in, std::byte* out) {
    scan_cell({in, {0, holders_.bytes}});
    for (int level = 2; level <= plan_.groups.height(); ++level) join_siblings(level);
    hand_out(out);
  }

 private:
  std::byte* row(int i) const { return reducer_.workspace() + i * slice_.size(); }
  std::byte* total() const { return row(cell_.size); }

  void scan_cell(const holding& input) {
    send_pieces(steps_, input, holders_);
    for (int peer = cell_.first; peer < cell_.end(); ++peer) {
      reducer_.expect(holders::alone(peer, holders_.bytes), slice_, input);
    }
    operand_list prefixes = reducer_.step();
    if (slice_.empty()) return;

    // In an exclusive scan the last prefix falls on the total's row, and only other cells need it.
    const bool needs_total = cell_.end() < steps_.size();
    const int count = cell_.size - (needs_total ? 0 : shift_);
    prefixes[0] = shift_bytes({prefixes[0], slice_.size()}, row(shift_)).data();
    for (int span = 1; span < count; span *= 2) {
      for (int i = span; i < count; i = (i + 1) | span) {
        const std::array pair{prefixes[(i & -span) - 1], prefixes[i]};
        reducer_.fold(pair, slice_.size(), row(i + shift_));
        prefixes[i] = row(i + shift_);
      }
    }
    if (needs_total) shift_bytes({prefixes.back(), slice_.size()}, total());
  }

  void join_siblings(int level) {
    const int rank = steps_.rank();
    const group own = plan_.groups.group_of(rank, level - 1);
    const bool needs_total = plan_.groups.group_of(rank, level).end() < steps_.size();
    const holding mine{total(), slice_};

    std::size_t on_the_left = 0;
    plan_.groups.for_each_child(rank, level, [&](group sibling) {
      const int alike = sibling.first + (cell_.first - own.first);
      if (alike >= sibling.end()) return;
      const holders partner = plan_.slices.among(plan_.groups.group_of(alike, 1), holders_.bytes);
      if (sibling.first > own.first || needs_total) send_pieces(steps_, mine, partner);
      if (sibling.first < own.first || needs_total) reducer_.expect(partner, slice_, mine);
      if (sibling.first < own.first) ++on_the_left;
    });
    operand_list totals = reducer_.step();
    if (slice_.empty()) return;

    if (needs_total) reducer_.fold({totals.data(), totals.size()}, slice_.size(), total());
    if (on_the_left == 0) return;
    totals.resize(on_the_left + 1);
    for (int i = 0; i < cell_.size; ++i) {
      totals.back() = row(i);
      reducer_.fold({totals.data(), on_the_left + (i >= first_row_ ? 1 : 0)}, slice_.size(), row(i));
    }
    first_row_ = 0;
  }

  void hand_out(std::byte* out) {
    const int rank = steps_.rank();
    for (int i = first_row_; i < cell_.size; ++i) {
      send_pieces(steps_, {row(i), slice_}, holders::alone(cell_.first + i, holders_.bytes));
    }
    const extent wanted{0, rank >= shift_ ? holders_.bytes : 0};
    collect(steps_, {row(rank - cell_.first), slice_}, holders_, wanted, out);
  }

  schedule& steps_;
  const plan& plan_;
  reducer& reducer_;
  int shift_;  // The prefix that ends with the cell's rank i belongs in row i + shift_.
  group cell_;
  holders holders_;
  extent slice_;
  int first_row_;  // Row 0 of an exclusive scan is blank until a sibling on the left fills it.
};

// On two ranks there is nothing to combine.
void exscan_pair(schedule& steps, const buffers& data) {
  steps.prefer_single_copy();
  steps.rank() == 0 ? steps.send(1, data.in) : steps.receive(0, data.out);
  steps.step();
}

[[gnu::flatten]] void run_scan(const argument_check& given, reach kind, const buffers& data,
                               const detail::combiner& op) {
  schedule steps = given.begin();
  if (kind == reach::exclusive && steps.size() == 2) return exscan_pair(steps, data);
  const stable_input in{data};
  const std::size_t bytes = data.in.size();
  const plan chosen = plan_scan(steps, bytes, data.element_size);
  reducer arithmetic{steps, op, chosen,
                     chosen.exchange ? chosen.round_bytes : cell_scan::workspace_bytes(steps, chosen, bytes)};

  in_rounds(bytes, chosen.round_bytes, [&](extent round) {
    const std::byte* const source = in.data() + round.begin;
    std::byte* const target = data.out.data() + round.begin;
    if (chosen.exchange) {
      scan_directly(steps, chosen.groups, arithmetic, kind, source, {target, round.size()});
    } else {
      cell_scan{steps, chosen, arithmetic, kind, round.size()}.run(source, target);
    }
  });
}

}  // namespace

void detail::scan(notifier& n, const buffers& data, const combiner& op) try {
  run_scan(argument_check{n, "scan", data.element_size}.equal_lengths(data), reach::inclusive, data, op);
} catch (const std::bad_alloc&) {
  end_job_for_memory("scan");
}

void detail::exscan(notifier& n, const buffers& data, const combiner& op) try {
  run_scan(argument_check{n, "exscan", data.element_size}.equal_lengths(data), reach::exclusive, data, op);
} catch (const std::bad_alloc&) {
  end_job_for_memory("exscan");
}

bool detail::scan_array(notifier& n, const buffers& array, const buffers& totals, const combiner& op) try {
  run_scan(
      argument_check{n, "scan_array", array.element_size}.require("out", array.out.size(), array.in.size()),
      reach::exclusive, totals, op);
  if (!overlap(array.in, array.out)) return false;
  shift_bytes(array.in, array.out.data());
  return true;
} catch (const std::bad_alloc&) {
  end_job_for_memory("scan_array");
}

}  // namespace herald
