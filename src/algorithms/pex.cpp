// pex, personalised exchange (Hoefler, Siebert and Lumsdaine, 2010): an all-to-all tells each rank who sends
// to it. A message of a few bytes travels in the all-to-all itself.
//
// Cost: one message for each receiver, beside an all-to-all; memory for P slots.
// It terminates because exactly the messages that the all-to-all announces were sent.

#include "algorithms/classic.hpp"
#include "mpi/collectives/alltoall.hpp"

namespace herald::detail {
namespace {

template <class Alltoall>
class pex final : public classic_algorithm {
 public:
  using classic_algorithm::classic_algorithm;

 private:
  // A slot's mark is one of these, or `holds_data` plus the length of the data in it.
  enum mark : std::uint8_t { nothing, message_follows, holds_data };

  task run(exchange& x) override {
    write_slots(x);
    x.isend_all();
    co_await alltoall_.run(slots_, x.agreed);
    read_slots(x);
    co_await x.recv(senders_);
    co_await x.wait_sends();
  }

  void write_slots(exchange& x) {
    slots_.assign(ranks.size, {nothing});
    for (const envelope& item : x.envelopes) {
      alltoall_slot& slot = slots_[item.to];
      const bool fits = item.eager && item.is_single() && item.size <= slot.data.size();
      slot.mark = static_cast<std::uint8_t>(fits ? holds_data + item.size : std::size_t{message_follows});
      if (fits) copy_bytes(slot.data.data(), item.data, item.size);
    }
    std::erase_if(x.envelopes, [&](const envelope& item) { return slots_[item.to].mark >= holds_data; });
  }

  void read_slots(exchange& x) {
    senders_.clear();
    for (int sender = 0; sender < ranks.size; ++sender) {
      const alltoall_slot& slot = slots_[sender];
      if (slot.mark == message_follows) senders_.push_back(sender);
      if (slot.mark >= holds_data)
        x.envelopes.push_back(
            {.data = slot.data.data(), .size = std::size_t{slot.mark} - holds_data, .from = sender});
    }
  }

  Alltoall alltoall_{ranks};
  std::vector<alltoall_slot> slots_;
  std::vector<int> senders_;
};

}  // namespace

std::unique_ptr<classic_algorithm> make_pex(const group& ranks, const algorithm& choice) {
  return std::make_unique<pex<bruck_alltoall>>(ranks, choice.name);
}

std::unique_ptr<classic_algorithm> make_pex_on_mpi(const group& ranks, const algorithm& choice) {
  return std::make_unique<pex<mpi_alltoall>>(ranks, choice.name);
}

}  // namespace herald::detail
