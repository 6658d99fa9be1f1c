// superset: the user's callback names every rank that might send here, and every further rank that expects
// a message from here. Those get an empty one.
//
// Cost: one message for each rank named, and an allreduce of a checksum; memory for the lists.
// It terminates if the claims agree. Each rank adds a hash for each message that it sends and subtracts one
// for each that it expects, so the sum is zero if they do; if not, a reduce-scatter says what to receive
// instead. A trusted callback skips the checksum, and the agreement then reaches neighbours only.

#include <herald/detail/hash.hpp>

#include "algorithms/classic.hpp"
#include "base/fail.hpp"
#include "mpi/collectives/allreduce.hpp"
#include "mpi/collectives/reduce_scatter.hpp"

#include <algorithm>
#include <numeric>

namespace herald::detail {
namespace {

/// What the callback says: ascending and distinct, and without this rank.
struct claims {
  std::vector<int> extra_receivers;
  std::vector<int> senders;

  /// Says what the callback threw, if anything.
  std::string ask(exchange& x, const group& ranks) {
    extra_receivers.clear();
    senders.clear();
    std::string thrown;
    if (*x.callback) {
      thrown = call_back(x, ranks.rank);
      if (!thrown.empty()) x.blame(thrown);
    } else {
      extra_receivers.resize(ranks.size);
      std::iota(extra_receivers.begin(), extra_receivers.end(), 0);
      senders = extra_receivers;
    }
    tidy(x, ranks, extra_receivers);
    tidy(x, ranks, senders);
    return thrown;
  }

 private:
  std::string call_back(const exchange& x, int rank) {
    receivers_.clear();
    for (const envelope& item : x.outgoing) receivers_.push_back(item.to);
    if (x.own) receivers_.insert(std::ranges::lower_bound(receivers_, rank), rank);
    try {
      (*x.callback)(receivers_, extra_receivers, senders);
      return {};
    } catch (const std::exception& cause) {
      return std::string{"the superset callback threw: "} + cause.what();
    } catch (...) {
      return "the superset callback threw: not a std::exception";
    }
  }

  static void tidy(exchange& x, const group& ranks, std::vector<int>& list) {
    std::erase_if(list, [&](int peer) {
      const bool outside = peer < 0 || peer >= ranks.size;
      if (outside)
        x.blame("the superset callback names rank " + std::to_string(peer) + ", which is out of range");
      return outside || peer == ranks.rank;
    });
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }

  std::vector<int> receivers_;
};

class checked_superset final : public classic_algorithm {
 public:
  using classic_algorithm::classic_algorithm;

 private:
  static std::uint64_t edge_hash(int from, int to) { return mix(mix(mix(1, from), to), 1); }

  task run(exchange& x) override {
    claimed_.ask(x, ranks);
    x.isend_all(claimed_.extra_receivers, x.wildcard_tag());

    agreement_and_sum edges{x.agreed};
    for (const int receiver : x.receivers()) edges.sum += edge_hash(ranks.rank, receiver);
    for (const int sender : claimed_.senders) edges.sum -= edge_hash(sender, ranks.rank);
    co_await allreduce_.run(edges);
    x.agreed = edges.agreed;

    task receiving = edges.sum == 0 ? x.recv(claimed_.senders, x.wildcard_tag()) : find_false_claim(x);
    co_await receiving;
    co_await x.wait_sends();
  }

  task find_false_claim(exchange& x) {
    std::size_t expected = 0;
    co_await reduce_scatter_.run(x.receivers(), expected, x.agreed);
    co_await x.recv_any(expected);
    for (const messenger::arrival& each : x.messages.arrivals()) {
      if (std::erase(claimed_.senders, each.source) == 0)
        x.suspect("the superset callback omits rank " + std::to_string(each.source) + ", which sends to it");
    }
    if (!claimed_.senders.empty()) {
      x.suspect("the superset callback expects rank " + std::to_string(claimed_.senders[0]) +
                ", which does not name it as a receiver");
    }
    x.agreed.set(agreement::fault);
  }

  claims claimed_;
  allreduce<agreement_and_sum> allreduce_{ranks};
  splitting_reduce_scatter reduce_scatter_{ranks};
};

class trusted_superset final : public classic_algorithm {
 public:
  using classic_algorithm::classic_algorithm;

 private:
  task run(exchange& x) override {
    const std::string thrown = claimed_.ask(x, ranks);
    if (!thrown.empty()) fail(thrown);  // The neighbours are unknown, so they cannot be told.
    // Nobody reads the magnitudes of a call that is not global, so they number it.
    ++calls_;
    x.agreed.receivers = static_cast<std::uint8_t>(calls_ >> 8);
    x.agreed.size = static_cast<std::uint8_t>(calls_);
    const agreement own = x.agreed;

    x.isend_all(claimed_.extra_receivers);
    co_await x.recv(claimed_.senders);
    for (const messenger::arrival& each : x.messages.arrivals()) judge(x, own, each);
    co_await x.wait_sends();
  }

  // Each neighbour's agreement is read apart, since no later step could say who was at fault.
  static void judge(exchange& x, const agreement& own, const messenger::arrival& neighbour) {
    const agreement& theirs = neighbour.theirs;
    if (theirs.receivers != own.receivers || theirs.size != own.size) {
      fail("a trusted superset callback is wrong: the message from rank " + std::to_string(neighbour.source) +
           " belongs to another call, so one of the two ranks omitted the other");
    }
    if (theirs.has(agreement::fault) || theirs.signature != own.signature)
      x.blame("neighbouring rank " + std::to_string(neighbour.source) +
              " has bad input, or makes a different call");
  }

  claims claimed_;
  std::uint16_t calls_ = 0;
};

}  // namespace

std::unique_ptr<classic_algorithm> make_superset(const group& ranks, const algorithm& choice) {
  if (choice.trusted) return std::make_unique<trusted_superset>(ranks, "superset (trusted)");
  return std::make_unique<checked_superset>(ranks, "superset");
}

}  // namespace herald::detail
