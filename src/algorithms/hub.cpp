// hub: every rank hands its records to the first, which hands them on. No algorithm sends fewer messages,
// so it wins among a few ranks whose messages are dear.
//
// Cost: two rounds, 2 (P - 1) messages in all; the hub takes part in each, and holds every record.
// It terminates because each rank sends the hub exactly one frame, and gets exactly one back.

#include "algorithms/forwarder.hpp"
#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"

#include <numeric>

namespace herald::detail {
namespace {

class hub final : public forwarder {
 public:
  explicit hub(const group& members) : forwarder{members}, peers_(is_hub() ? ranks.size - 1 : 1) {
    if (is_hub()) std::iota(peers_.begin(), peers_.end(), 1);
  }

  task forward(post& call) override {
    mailer& mail = call.mail;
    if (is_hub()) co_await mail.collect(ranks, peers_, purpose::frame, call.agreed);
    for (const int peer : peers_) mail.frame(peer);
    sort_out(mail, ranks.rank,
             [&](const record& label) { return is_hub() || label.via == ranks.rank ? label.via : 0; });
    const std::span<const int> sources{peers_.data(), is_hub() ? 0U : 1U};
    co_await mail.trade(ranks, sources, call.agreed);
  }

  std::string description() const override { return "hub"; }

 private:
  bool is_hub() const { return ranks.rank == 0; }

  std::vector<int> peers_;
};

}  // namespace

std::unique_ptr<forwarder> hub_stage(const group& ranks) { return std::make_unique<hub>(ranks); }

std::unique_ptr<router> make_hub(const recipe& order) { return hub_stage(order.ranks); }

}  // namespace herald::detail
