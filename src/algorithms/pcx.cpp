// pcx, personalised census: a reduce-scatter tells each rank how many frames to expect.
//
// Cost: one message for each receiver, beside log P rounds; memory for P counters.
// It terminates because the census has fixed partners, and exactly as many frames were sent as it counts.

#include "algorithms/census.hpp"
#include "algorithms/records.hpp"
#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"

namespace herald::detail {

// Counter d is for the rank d places on. Each round hands all but the nearest block of counters to the
// ranks at the blocks' starts, until only this rank's own is left.
task census::count(const group& ranks, const mailer& addressed, verdict& agreed, std::size_t& expected) {
  counts_.assign(ranks.size, 0);
  for (const auto& frame : addressed.frames())
    counts_[(frame.peer - ranks.rank + ranks.size) % ranks.size] = 1;

  const int radix = even_radix(ranks.size, 8);
  for (int left = ranks.size; left > 1;) {
    const int block = (left + radix - 1) / radix;
    sources_.clear();
    for (int first = block; first < left; first += block) {
      append(mail_.frame(ranks.shifted(first)), &counts_[first],
             std::min(block, left - first) * sizeof counts_[0]);
      sources_.push_back(ranks.shifted(-first));
    }
    mail_.held.clear();
    co_await mail_.trade(ranks, sources_, agreed);

    const auto* arrived = reinterpret_cast<const std::uint32_t*>(mail_.held.data());
    for (int first = block; first < left; first += block) {
      for (int i = 0; i < std::min(block, left - first); ++i) counts_[i] += *arrived++;
    }
    left = block;
  }
  expected = counts_[0];
}

task census_router::forward(post& call) {
  sort_out(call.mail, ranks.rank);
  call.mail.send(ranks, ranks.link.unannounced(), call.agreed);
  std::size_t expected = 0;
  co_await count(call, expected);
  co_await call.mail.collect_any(ranks, expected, call.agreed);
}

namespace {

class pcx final : public census_router {
 public:
  using census_router::census_router;

  std::string description() const override { return "pcx"; }
};

}  // namespace

std::unique_ptr<router> make_pcx(const recipe& order) { return std::make_unique<pcx>(order.ranks); }

}  // namespace herald::detail
