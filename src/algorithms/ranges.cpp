// ranges: each rank publishes at most N intervals of ranks that cover its receivers, and sends a frame to
// every rank in them. The intervals that contain a rank are thus a superset of its senders.
//
// Cost: log2 P rounds, then one message for each rank covered; memory for P times N intervals.
// It terminates because both ends of every frame read the same intervals.

#include "algorithms/forwarder.hpp"
#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"

#include <algorithm>

namespace herald::detail {
namespace {

struct interval {
  int first;
  int last;
};

class ranges final : public forwarder {
 public:
  ranges(const group& members, int most) : forwarder{members}, most_{most} {}

  task forward(post& call) override {
    sort_out(call.mail, ranks.rank);
    cover(call.mail.frames());

    lists_.held.clear();
    const record list{.size = own_.size() * sizeof(interval), .carried = true, .from = ranks.rank};
    append_record(lists_.held, list, own_.data());
    co_await gather_records(ranks, lists_, call.agreed);

    sources_.clear();
    for_each_record(lists_.held, [&](const record& label) {
      const std::span theirs{reinterpret_cast<const interval*>(content_of(label)),
                             label.size / sizeof(interval)};
      const auto has_this_rank = [&](interval range) {
        return range.first <= ranks.rank && ranks.rank <= range.last;
      };
      if (label.from != ranks.rank && std::ranges::any_of(theirs, has_this_rank))
        sources_.push_back(label.from);
    });
    for (const auto [first, last] : own_) {
      for (int peer = first; peer <= last; ++peer) {
        if (peer != ranks.rank) call.mail.frame(peer);
      }
    }
    co_await call.mail.trade(ranks, sources_, call.agreed);
  }

  std::string description() const override { return to_string(algo::ranges{most_}); }

 private:
  // Cutting the receivers' span at its widest gaps covers the fewest other ranks.
  void cover(std::span<const mailer::addressed> receivers) {
    own_.clear();
    if (receivers.empty()) return;
    gaps_.clear();
    for (std::size_t i = 1; i < receivers.size(); ++i) {
      const interval gap{receivers[i - 1].peer + 1, receivers[i].peer - 1};
      if (gap.first <= gap.last) gaps_.push_back(gap);
    }
    std::ranges::sort(gaps_, {}, [](interval gap) { return gap.first - gap.last; });
    gaps_.resize(std::min<std::size_t>(gaps_.size(), most_ - 1));
    std::ranges::sort(gaps_, {}, &interval::first);

    int first = receivers.front().peer;
    for (const interval gap : gaps_) own_.push_back({std::exchange(first, gap.last + 1), gap.first - 1});
    own_.push_back({first, receivers.back().peer});
  }

  int most_;
  std::vector<interval> own_;
  std::vector<interval> gaps_;
  std::vector<int> sources_;
  mailer lists_;
};

}  // namespace

std::unique_ptr<router> make_ranges(const recipe& order) {
  const std::vector<int>& given = order.choice.parameters;
  return std::make_unique<ranges>(order.ranks, given.empty() ? algo::ranges{}.count : given[0]);
}

}  // namespace herald::detail
