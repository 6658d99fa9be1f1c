// pex, personalised exchange: one all-to-all of small slots, each empty or holding one record.
//
// Cost: one round of P - 1 messages on a few ranks, else log P rounds of Bruck's algorithm; memory for P
// slots. It terminates because every round has fixed partners and sizes. A slot's size depends on no
// argument, so ranks that disagree still match.

#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"

#include <array>

namespace herald::detail {
namespace {

struct slot {
  record label;
  std::array<std::byte, 8> content{};
};

class pex final : public router {
 public:
  explicit pex(const group& members) : router{members}, radix_{even_radix(ranks.size, 8)} {}

  task route(post& call) override {
    // Slot d is for the rank d places on, and ends up holding the slot of the rank d places back.
    call.carry(sizeof slot::content, sizeof slot::content);
    slots_.assign(ranks.size, slot{});
    for (const auto& [label, content] : call.outgoing) {
      slot& place = slots_[(label.to - ranks.rank + ranks.size) % ranks.size];
      place.label = label;
      if (label.carried) copy_bytes(place.content.data(), content, label.size);
    }

    // Each round moves every slot by one digit of its distance.
    for (std::int64_t stride = 1; stride < ranks.size; stride *= radix_) {
      sources_.clear();
      for (int digit = 1; digit < radix_ && digit * stride < ranks.size; ++digit) {
        const int distance = static_cast<int>(digit * stride);
        byte_buffer& frame = call.mail.frame(ranks.shifted(distance));
        for_runs(stride, digit, [&](const slot* run, std::size_t size) { append(frame, run, size); });
        sources_.push_back(ranks.shifted(-distance));
      }
      call.mail.held.clear();
      co_await call.mail.trade(ranks, sources_, call.agreed);

      const std::byte* arrived = call.mail.held.data();
      for (int digit = 1; digit <= std::ssize(sources_); ++digit) {
        for_runs(stride, digit, [&](slot* run, std::size_t size) {
          std::memcpy(run, std::exchange(arrived, arrived + size), size);
        });
      }
    }

    for (const slot& place : slots_) {
      if (place.label.messages > 0) call.incoming.push_back({place.label, place.content.data()});
    }
  }

  std::string description() const override { return "pex"; }

 private:
  // Visits the runs of slots whose distance has this digit.
  template <class Visit>
  void for_runs(std::int64_t stride, int digit, Visit visit) {
    for (std::int64_t first = digit * stride; first < ranks.size; first += stride * radix_) {
      visit(&slots_[first], std::min(stride, ranks.size - first) * sizeof(slot));
    }
  }

  int radix_;
  std::vector<slot> slots_;
  std::vector<int> sources_;
};

}  // namespace

std::unique_ptr<router> make_pex(const recipe& order) { return std::make_unique<pex>(order.ranks); }

}  // namespace herald::detail
