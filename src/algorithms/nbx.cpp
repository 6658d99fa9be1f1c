// nbx, non-blocking consensus (Hoefler, Siebert and Lumsdaine, 2010): send synchronously, receive whatever
// comes, and enter a non-blocking barrier once this rank's own sends have been received.
//
// Cost: one message for each receiver, then a barrier of 2 log P steps; memory for this rank's records.
// It terminates because ranks keep receiving until the barrier ends, so every send completes; and when the
// barrier ends, every rank's sends have been received. The barrier carries the verdict.

#include "algorithms/forwarder.hpp"
#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"
#include "mpi/allreduce.hpp"

namespace herald::detail {
namespace {

class nbx final : public forwarder {
 public:
  using forwarder::forwarder;

  task forward(post& call) override {
    constexpr bool may_wait = false;  // Others wait for this rank to receive.
    mailer& mail = call.mail;
    sort_out(mail, ranks.rank);
    mail.send(ranks, ranks.link.unannounced(), call.agreed, requests::mode::synchronous);

    for (bool in_barrier = false;;) {
      if (mailer::probe(ranks)) {
        co_await mail.receive_any(ranks, call.agreed);
        continue;
      }
      if (!in_barrier && mail.sent(ranks.link, may_wait)) {
        barrier_.start(ranks, call.agreed);
        in_barrier = true;
      }
      if (in_barrier && barrier_.test(may_wait)) break;
      co_await ranks.link.pause();
    }
    call.agreed = barrier_.total();
  }

  std::string description() const override { return "nbx"; }

 private:
  allreduce<verdict> barrier_;
};

}  // namespace

std::unique_ptr<forwarder> nbx_stage(const group& ranks) { return std::make_unique<nbx>(ranks); }

std::unique_ptr<router> make_nbx(const recipe& order) { return nbx_stage(order.ranks); }

}  // namespace herald::detail
