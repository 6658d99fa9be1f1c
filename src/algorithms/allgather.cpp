// allgather: every rank gathers every envelope, and keeps its own. The plain reference.
//
// Cost: one allgather; memory for all ranks' envelopes.
// It terminates because the allgather does.

#include "mpi/collectives/allgather.hpp"
#include "algorithms/classic.hpp"

namespace herald::detail {
namespace {

constexpr std::size_t gathered_inline_bytes = 32;  // Eager data is copied to every rank.

template <class Allgather>
class gather_all final : public classic_algorithm {
 public:
  using classic_algorithm::classic_algorithm;

 private:
  task run(exchange& x) override {
    co_await allgather_.run(x.messages, x.envelopes, x.agreed);
    std::erase_if(x.envelopes, [&](const envelope& item) { return item.to != ranks.rank; });
  }

  Allgather allgather_{ranks};
};

}  // namespace

std::unique_ptr<classic_algorithm> make_allgather(const group& ranks, const algorithm& choice) {
  return std::make_unique<gather_all<bruck_allgather>>(ranks, choice.name, gathered_inline_bytes);
}

std::unique_ptr<classic_algorithm> make_allgather_on_mpi(const group& ranks, const algorithm& choice) {
  return std::make_unique<gather_all<mpi_allgather>>(ranks, choice.name, gathered_inline_bytes);
}

}  // namespace herald::detail
