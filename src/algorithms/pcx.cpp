// pcx, personalised census (Hoefler, Siebert and Lumsdaine, 2010): a reduce-scatter tells each rank how many
// messages to expect.
//
// Cost: one message for each receiver, beside a reduce-scatter; memory for P counters.
// It terminates because exactly as many messages were sent to a rank as the reduce-scatter counts.

#include "algorithms/classic.hpp"
#include "mpi/collectives/reduce_scatter.hpp"

namespace herald::detail {
namespace {

template <class ReduceScatter>
class pcx final : public classic_algorithm {
 public:
  using classic_algorithm::classic_algorithm;

 private:
  task run(exchange& x) override {
    x.isend_all_to_wildcard();
    std::size_t expected = 0;
    co_await reduce_scatter_.run(x.receivers(), expected, x.agreed);
    co_await x.recv_any(expected);
    co_await x.wait_sends();
  }

  ReduceScatter reduce_scatter_{ranks};
};

}  // namespace

std::unique_ptr<classic_algorithm> make_pcx(const group& ranks, const algorithm& choice) {
  return std::make_unique<pcx<splitting_reduce_scatter>>(ranks, choice.name);
}

std::unique_ptr<classic_algorithm> make_pcx_on_mpi(const group& ranks, const algorithm& choice) {
  return std::make_unique<pcx<mpi_reduce_scatter>>(ranks, choice.name);
}

}  // namespace herald::detail
