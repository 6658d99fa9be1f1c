// nbx, non-blocking consensus (Hoefler, Siebert and Lumsdaine, 2010): send synchronously, receive whatever
// comes, and enter a non-blocking barrier once this rank's own sends have been matched.
//
// Cost: one message for each receiver, then a barrier; memory for this rank's envelopes.
// It terminates because ranks keep receiving until the barrier ends, so every send completes; and when the
// barrier ends, every rank's sends have been matched. The barrier carries the agreement.

#include "algorithms/classic.hpp"
#include "mpi/collectives/barrier.hpp"

namespace herald::detail {
namespace {

template <class Barrier>
class nbx final : public classic_algorithm {
 public:
  using classic_algorithm::classic_algorithm;

 private:
  task run(exchange& x) override {
    x.issend_all_to_wildcard();
    for (bool in_barrier = false;;) {
      while (const probed_message found = x.iprobe()) x.irecv(found);
      if (!in_barrier && x.sends_are_matched()) {
        barrier_.start(x.agreed);
        in_barrier = true;
      }
      if (in_barrier && barrier_.test()) break;
      co_await x.pause();
    }
    x.agreed = barrier_.total();
    co_await x.wait_receives();
    co_await x.wait_sends();
  }

  Barrier barrier_{ranks};
};

}  // namespace

std::unique_ptr<classic_algorithm> make_nbx(const group& ranks, const algorithm& choice) {
  return std::make_unique<nbx<tree_barrier>>(ranks, choice.name);
}

std::unique_ptr<classic_algorithm> make_nbx_on_mpi(const group& ranks, const algorithm& choice) {
  return std::make_unique<nbx<mpi_barrier>>(ranks, choice.name);
}

}  // namespace herald::detail
