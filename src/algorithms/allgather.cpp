// allgather: every rank gathers every record, and keeps its own. The plain reference.
//
// Cost: log2 P rounds of one message each; memory for all ranks' records.
// It terminates because in every round each rank sends to, and receives from, one known rank.

#include "algorithms/forwarder.hpp"
#include "algorithms/stages.hpp"
#include "algorithms/table.hpp"

namespace herald::detail {

// Bruck's doubling: with the records of the `known` ranks up to itself, a rank can double what the rank
// `known` places further on has.
task gather_records(const group& ranks, mailer& mail, verdict& agreed) {
  for (int known = 1; known < ranks.size; known += std::min(known, ranks.size - known)) {
    const int missing = ranks.size - known;
    byte_buffer& frame = mail.frame(ranks.shifted(known));
    for_each_record(mail.held, [&](const record& label) {
      if (ranks.distance_from(label.from) < missing) append(frame, &label, wire_size(label));
    });
    const int source = ranks.shifted(-known);
    co_await mail.trade(ranks, std::span{&source, 1}, agreed);
  }
}

namespace {

class allgather final : public forwarder {
 public:
  // Carried content is copied to every rank, so only a few words ride along.
  explicit allgather(const group& members) : forwarder{members, 32} {}

  task forward(post& call) override {
    sort_out(call.mail, ranks.rank, [&](const record&) { return ranks.rank; });
    co_await gather_records(ranks, call.mail, call.agreed);
    keep_records(call.mail.held, [&](const record& label) { return label.via == ranks.rank; });
  }

  std::string description() const override { return "allgather"; }
};

}  // namespace

std::unique_ptr<router> make_allgather(const recipe& order) {
  return std::make_unique<allgather>(order.ranks);
}

}  // namespace herald::detail
