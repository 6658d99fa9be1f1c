// ranges: each rank publishes at most N intervals of ranks that cover its receivers, and sends a message to
// every rank in them. The ranks whose intervals contain a rank are thus a superset of its senders.
//
// Cost: an allgather, then one message for each rank covered; memory for P times N intervals.
// It terminates because both ends of every message read the same intervals.

#include "algorithms/classic.hpp"
#include "mpi/collectives/allgather.hpp"

#include <algorithm>

namespace herald::detail {
namespace {

struct interval {
  int first;
  int last;
};

class ranges final : public classic_algorithm {
 public:
  ranges(const group& members, int most)
      : classic_algorithm{members, to_string(algo::ranges{most})}, most_{most} {}

 private:
  task run(exchange& x) override {
    cover(x.envelopes);
    published_.assign(1, {.data = reinterpret_cast<const std::byte*>(own_.data()),
                          .size = own_.size() * sizeof(interval),
                          .from = ranks.rank});
    co_await allgather_.run(x.messages, published_, x.agreed);
    find_partners();
    x.isend_all(covered_);
    co_await x.recv(senders_);
    co_await x.wait_sends();
  }

  // Cutting the receivers' span at its widest gaps covers the fewest other ranks.
  void cover(std::span<const envelope> ascending) {
    own_.clear();
    if (ascending.empty()) return;
    gaps_.clear();
    for (std::size_t i = 1; i < ascending.size(); ++i) {
      const interval gap{ascending[i - 1].to + 1, ascending[i].to - 1};
      if (gap.first <= gap.last) gaps_.push_back(gap);
    }
    std::ranges::sort(gaps_, {}, [](interval gap) { return gap.first - gap.last; });
    gaps_.resize(std::min<std::size_t>(gaps_.size(), most_ - 1));
    std::ranges::sort(gaps_, {}, &interval::first);

    int first = ascending.front().to;
    for (const interval gap : gaps_) own_.push_back({std::exchange(first, gap.last + 1), gap.first - 1});
    own_.push_back({first, ascending.back().to});
  }

  void find_partners() {
    covered_.clear();
    for (const auto [first, last] : own_) {
      for (int peer = first; peer <= last; ++peer) {
        if (peer != ranks.rank) covered_.push_back(peer);
      }
    }
    senders_.clear();
    for (const envelope& theirs : published_) {
      for (std::size_t at = 0; theirs.from != ranks.rank && at < theirs.size; at += sizeof(interval)) {
        const auto [first, last] = load<interval>(theirs.data + at);
        if (first <= ranks.rank && ranks.rank <= last) senders_.push_back(theirs.from);
      }
    }
  }

  int most_;
  bruck_allgather allgather_{ranks};
  std::vector<interval> own_;
  std::vector<interval> gaps_;
  std::vector<envelope> published_;
  std::vector<int> covered_;
  std::vector<int> senders_;
};

}  // namespace

std::unique_ptr<classic_algorithm> make_ranges(const group& ranks, const algorithm& choice) {
  return std::make_unique<ranges>(ranks,
                                  choice.parameters.empty() ? algo::ranges{}.count : choice.parameters[0]);
}

}  // namespace herald::detail
