// hub: every rank sends its envelopes to rank 0, which sends them on. No algorithm sends fewer messages, so
// it wins among a few ranks whose messages are dear.
//
// Cost: two rounds, 2 (P - 1) messages in all; the hub takes part in each, and holds every envelope.
// It terminates because each rank sends the hub exactly one message, and gets exactly one back.

#include "algorithms/classic.hpp"

#include <numeric>

namespace herald::detail {
namespace {

class hub final : public classic_algorithm {
 public:
  hub(const group& members, std::string name)
      : classic_algorithm{members, std::move(name)}, partners_(ranks.rank == 0 ? ranks.size - 1 : 1) {
    if (ranks.rank == 0) std::iota(partners_.begin(), partners_.end(), 1);
  }

 private:
  task run(exchange& x) override {
    if (ranks.rank == 0) {
      co_await x.recv(partners_);
      x.isend_all(partners_);
    } else {
      x.isend_via([](int /*destination*/) { return 0; }, partners_);
      co_await x.recv(partners_);
    }
    co_await x.wait_sends();
  }

  std::vector<int> partners_;
};

}  // namespace

std::unique_ptr<classic_algorithm> make_hub(const group& ranks, const algorithm& choice) {
  return std::make_unique<hub>(ranks, choice.name);
}

}  // namespace herald::detail
