// pex, personalised exchange: one all-to-all of small slots. A slot is empty, holds a message of a few bytes,
// or says that a frame has been sent.
//
// Cost: one round of P - 1 messages on a few ranks, else log P rounds of Bruck's algorithm, beside one
// message for each frame; memory for P slots.
// It terminates because every round has fixed partners and sizes, and exactly the frames announced were
// sent. A slot's size depends on no argument, so ranks that disagree still match.

#include "algorithms/forwarder.hpp"
#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"
#include "mpi/shift_round.hpp"

#include <array>

namespace herald::detail {
namespace {

struct slot {
  static constexpr std::uint8_t empty = 0xff;
  static constexpr std::uint8_t framed = 0xfe;

  std::uint8_t size = empty;
  std::array<std::byte, 8> content{};
};

class pex final : public router {
 public:
  explicit pex(const group& members) : router{members}, radix_{even_radix(ranks.size, 8)} {}

  // Slot d is for the rank d places on, and ends up holding the slot of the rank d places back.
  task route(post& call) override {
    fill_slots(call);
    call.mail.send(ranks, purpose::frame, call.agreed);

    // Each round moves every slot by one digit of its distance.
    for (std::int64_t stride = 1; stride < ranks.size; stride *= radix_) {
      for (auto distance = stride; distance < std::min<std::int64_t>(stride * radix_, ranks.size);
           distance += stride) {
        std::size_t total = 0;
        for_runs(stride, distance, [&](const slot*, std::size_t size) { total += size; });
        std::byte* part = round_.add(static_cast<int>(distance), total);
        for_runs(stride, distance, [&](const slot* run, std::size_t size) {
          std::memcpy(std::exchange(part, part + size), run, size);
        });
      }
      co_await round_.run(ranks, call.agreed);
      round_.finish(call.agreed, [&](int distance, const std::byte* part) {
        for_runs(stride, distance, [&](slot* run, std::size_t size) {
          std::memcpy(run, std::exchange(part, part + size), size);
        });
      });
    }

    read_slots(call);
    co_await call.mail.collect(ranks, framed_, purpose::frame, call.agreed);
    list_records(call.mail.held, call.incoming);
  }

  std::string description() const override { return "pex"; }

 private:
  void fill_slots(post& call) {
    call.carry(forwarder::eager_bytes);
    call.mail.held.clear();
    slots_.assign(ranks.size, slot{});
    for (const auto& [label, content] : call.outgoing) {
      slot& place = slots_[ranks.distance_to(label.to)];
      if (label.carried && label.messages == 1 && label.size <= place.content.size()) {
        place.size = static_cast<std::uint8_t>(label.size);
        copy_bytes(place.content.data(), content, label.size);
      } else {
        place.size = slot::framed;
        append_record(call.mail.frame(label.to), label, content);
      }
    }
  }

  void read_slots(post& call) {
    framed_.clear();
    for (int sender = 0; sender < ranks.size; ++sender) {
      const auto& [size, content] = slots_[ranks.distance_from(sender)];
      if (size == slot::framed) {
        framed_.push_back(sender);
      } else if (size != slot::empty) {
        call.incoming.push_back(
            {{.size = size, .bytes = size, .messages = 1, .carried = true, .from = sender}, content.data()});
      }
    }
  }

  // Visits the runs of slots whose distance has the same digit as `first` in this round.
  template <class Visit>
  void for_runs(std::int64_t stride, std::int64_t first, Visit visit) {
    for (; first < ranks.size; first += stride * radix_) {
      visit(&slots_[first], std::min(stride, ranks.size - first) * sizeof(slot));
    }
  }

  int radix_;
  std::vector<slot> slots_;
  std::vector<int> framed_;
  shift_round round_;
};

}  // namespace

std::unique_ptr<router> make_pex(const recipe& order) { return std::make_unique<pex>(order.ranks); }

}  // namespace herald::detail
