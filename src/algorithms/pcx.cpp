// pcx, personalised census: a reduce-scatter tells each rank how many frames to expect.
//
// Cost: one message for each receiver, beside log P rounds; memory for P counters.
// It terminates because the census has fixed partners, and exactly as many frames were sent as it counts.

#include "algorithms/census.hpp"
#include "algorithms/forwarder.hpp"
#include "algorithms/table.hpp"

namespace herald::detail {

// Counter d is for the rank d places on. Each round hands all but the nearest block of counters to the
// ranks at the blocks' starts, until only this rank's own is left.
task census::count(const group& ranks, const mailer& addressed, verdict& agreed, std::size_t& expected) {
  counts_.assign(ranks.size, 0);
  for (const auto& frame : addressed.frames()) counts_[ranks.distance_to(frame.peer)] = 1;

  for (int left = ranks.size; left > 1;) {
    const int block = (left + radix_ - 1) / radix_;
    const auto length = [&](int first) { return std::min(block, left - first); };
    for (int first = block; first < left; first += block) {
      const std::size_t size = length(first) * sizeof(counter);
      std::memcpy(round_.add(first, size), &counts_[first], size);
    }
    co_await round_.run(ranks, agreed);
    round_.finish(agreed, [&](int first, const std::byte* part) {
      for (int i = 0; i < length(first); ++i) counts_[i] += load<counter>(part + i * sizeof(counter));
    });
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
