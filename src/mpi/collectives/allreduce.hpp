#pragma once

#include "mpi/requests.hpp"

#include <algorithm>
#include <array>

namespace herald::detail {

/// Merges one small value from every rank, each exactly once, and so is also a barrier. `Value::merge`
/// must be commutative and associative.
///
/// Values climb a few trees, whose roots trade them directly, and the total comes back down: about 2
/// messages a rank, in 2 log P rounds.
template <class Value>
class allreduce {
 public:
  explicit allreduce(const group& ranks) : ranks_{ranks} {}

  void start(const Value& own) {
    total_ = own;
    phase_ = phase::climbing;
    ranks_.comm.stage();
    received_ = 0;
    for_children([&](int child) { irecv(child); });
  }

  bool test() {
    return advance([this] { return requests_.test_all(ranks_.comm); });
  }

  const Value& total() const { return total_; }

  /// Replaces `value` by the total.
  task run(Value& value) {
    start(value);
    return until(ranks_.comm, [this, &value] {
      if (!advance([this] { return requests_.finished(ranks_.comm); })) return false;
      value = total_;
      return true;
    });
  }

 private:
  static constexpr int roots = 4;
  static constexpr int children = 7;
  enum class phase { climbing, crossing, descending };

  template <class Finished>
  bool advance(Finished finished) {
    while (finished()) {
      if (phase_ == phase::descending) return true;
      phase_ == phase::climbing ? pass_up() : pass_down();
    }
    return false;
  }

  void pass_up() {
    merge_received();
    ranks_.comm.stage();
    const int first = is_root() ? 0 : (ranks_.rank - roots) / children;
    const int last = is_root() ? std::min(roots, ranks_.size) - 1 : first;
    for (int peer = first; peer <= last; ++peer) {
      if (peer == ranks_.rank) continue;
      isend(peer);
      irecv(peer);
    }
    phase_ = phase::crossing;
  }

  void pass_down() {
    if (is_root()) {
      merge_received();
    } else {
      total_ = in_[0];
    }
    ranks_.comm.stage();
    for_children([&](int child) { isend(child); });
    phase_ = phase::descending;
  }

  bool is_root() const { return ranks_.rank < roots; }

  template <class Visit>
  void for_children(Visit visit) const {
    const std::int64_t first = roots + std::int64_t{ranks_.rank} * children;
    for (auto child = first; child < std::min<std::int64_t>(first + children, ranks_.size); ++child) {
      visit(static_cast<int>(child));
    }
  }

  void irecv(int from) { requests_.irecv(ranks_, from, tag::collective, &in_[received_++], sizeof(Value)); }
  void isend(int to) { requests_.isend(ranks_, to, tag::collective, &total_, sizeof(Value)); }

  void merge_received() {
    for (; received_ > 0; --received_) total_.merge(in_[received_ - 1]);
  }

  const group& ranks_;
  phase phase_ = phase::climbing;
  Value total_{};
  std::array<Value, children> in_{};
  int received_ = 0;
  requests requests_;
};

}  // namespace herald::detail
