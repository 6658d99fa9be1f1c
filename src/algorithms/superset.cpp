// superset: the user's callback names every rank that might send here, and every further rank that expects
// a frame from here. Those get an empty one.
//
// Cost: one message for each rank named, beside a checksum of 2 log P steps; memory for the lists.
// It terminates if the claims agree. Each rank adds a hash for each frame that it sends and subtracts one
// for each that it expects, so the sum is zero if they do; if not, a census says what to receive instead.
// A trusted callback skips the checksum, and the verdict then reaches neighbours only.

#include <herald/detail/hash.hpp>

#include "algorithms/census.hpp"
#include "algorithms/forwarder.hpp"
#include "algorithms/table.hpp"
#include "base/fail.hpp"
#include "mpi/allreduce.hpp"

#include <algorithm>
#include <numeric>

namespace herald::detail {
namespace {

struct ballot {
  verdict agreed;
  std::uint64_t edges = 0;

  void merge(const ballot& other) {
    agreed.merge(other.agreed);
    edges += other.edges;
  }
};

std::uint64_t edge_hash(int from, int to) { return mix(mix(mix(1, from), to), 1); }

class superset final : public forwarder {
 public:
  superset(const group& members, bool trusted) : forwarder{members}, trusted_{trusted} {}

  task forward(post& call) override {
    ask_callback(call);
    sort_out(call.mail, ranks.rank);
    for (const int peer : extra_) call.mail.frame(peer);
    return trusted_ ? trade_trusting(call) : trade_checking(call);
  }

  std::string description() const override { return trusted_ ? "superset (trusted)" : "superset"; }

 private:
  task trade_checking(post& call) {
    mailer& mail = call.mail;
    mail.send(ranks, ranks.link.unannounced(), call.agreed);

    ballot sum{call.agreed};
    for (const auto& frame : mail.frames()) sum.edges += edge_hash(ranks.rank, frame.peer);
    for (const int sender : senders_) sum.edges -= edge_hash(sender, ranks.rank);
    co_await checksum_.run(ranks, sum);
    call.agreed = sum.agreed;

    if (sum.edges == 0) {
      co_await mail.collect(ranks, senders_, ranks.link.unannounced(), call.agreed);
    } else {
      co_await find_false_claim(call);
    }
  }

  // Each neighbour's verdict is read apart, since no later step could say who was at fault.
  task trade_trusting(post& call) {
    const verdict own = call.agreed;
    call.mail.send(ranks, purpose::frame, own);
    for (const int& sender : senders_) {
      verdict heard{.signature = own.signature};
      co_await call.mail.receive(ranks, sender, heard);
      call.agreed.merge(heard);
      if (!heard.has(verdict::fault)) continue;
      call.blame("neighbouring rank " + std::to_string(sender) + " has bad input, or makes a different call");
    }
    co_await call.mail.flush(ranks.link);
  }

  task find_false_claim(post& call) {
    std::size_t coming = 0;
    co_await census_.count(ranks, call.mail, call.agreed, coming);
    for (; coming > 0; --coming) {
      co_await call.mail.receive_any(ranks, call.agreed);
      const int sender = call.mail.last_source();
      if (std::erase(senders_, sender) > 0) continue;
      call.suspect("the superset callback omits rank " + std::to_string(sender) + ", which sends to it");
    }
    if (!senders_.empty()) {
      call.suspect("the superset callback expects rank " + std::to_string(senders_[0]) +
                   ", which does not name it as a receiver");
    }
    call.agreed.set(verdict::fault);
    co_await call.mail.flush(ranks.link);
  }

  void ask_callback(post& call) {
    receivers_.clear();
    extra_.clear();
    senders_.clear();
    if (*call.callback) {
      for (const parcel& item : call.outgoing) receivers_.push_back(item.label.to);
      if (call.own) receivers_.insert(std::ranges::lower_bound(receivers_, ranks.rank), ranks.rank);
      try {
        (*call.callback)(receivers_, extra_, senders_);
      } catch (const std::exception& cause) {
        callback_failed(call, cause.what());
      } catch (...) {
        callback_failed(call, "not a std::exception");
      }
    } else {
      extra_.resize(ranks.size);
      std::iota(extra_.begin(), extra_.end(), 0);
      senders_ = extra_;
    }
    tidy(call, extra_);
    tidy(call, senders_);
  }

  void callback_failed(post& call, const char* what) const {
    const std::string cause = std::string{"the superset callback threw: "} + what;
    if (trusted_) fail(cause);  // The neighbours are unknown, so they cannot be told.
    call.blame(cause);
  }

  void tidy(post& call, std::vector<int>& list) const {
    std::erase_if(list, [&](int peer) {
      const bool outside = peer < 0 || peer >= ranks.size;
      if (outside)
        call.blame("the superset callback names rank " + std::to_string(peer) + ", which is out of range");
      return outside || peer == ranks.rank;
    });
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }

  bool trusted_;
  std::vector<int> receivers_;
  std::vector<int> extra_;
  std::vector<int> senders_;
  allreduce<ballot> checksum_;
  census census_{ranks.size};
};

}  // namespace

std::unique_ptr<router> make_superset(const recipe& order) {
  return std::make_unique<superset>(order.ranks, order.choice.trusted);
}

}  // namespace herald::detail
