#pragma once

#include "mpi/requests.hpp"

#include <algorithm>
#include <array>

namespace herald::detail {

/// Merges one small value from every rank, each exactly once, and so is also a barrier. `Value::merge`
/// must be commutative and associative.
///
/// It replaces MPI_Ibarrier and MPI_Iallreduce, which are slow in Open MPI 4, wrap their tags after 2^24
/// calls, and are no barrier in SimGrid. Values climb a few trees, whose roots trade them directly, and the
/// total comes back down: about 2 messages a rank, in 2 log P steps.
template <class Value>
class allreduce {
 public:
  void start(const group& ranks, const Value& own) {
    ranks_ = &ranks;
    total_ = own;
    phase_ = phase::climbing;
    ranks.link.stage();
    heard_ = 0;
    for_children([&](int child) { listen(child); });
  }

  /// `may_wait` as for `finished`.
  bool test(bool may_wait = true) {
    while (requests_.test(ranks_->link, may_wait)) {
      if (phase_ == phase::descending) return true;
      phase_ == phase::climbing ? pass_up() : pass_down();
    }
    return false;
  }

  const Value& total() const { return total_; }

  /// Replaces `value` by the total.
  task run(const group& ranks, Value& value) {
    start(ranks, value);
    return then(until(ranks.link, [this] { return test(); }), [this, &value] {
      value = total_;
      return task{};
    });
  }

 private:
  static constexpr int roots = 4;
  static constexpr int fan = 7;

  bool is_root() const { return ranks_->rank < roots; }

  template <class Visit>
  void for_children(Visit visit) const {
    const std::int64_t first = roots + std::int64_t{ranks_->rank} * fan;
    for (auto child = first; child < std::min<std::int64_t>(first + fan, ranks_->size); ++child) {
      visit(static_cast<int>(child));
    }
  }

  void listen(int from) {
    requests_.receive(*ranks_, from, purpose::agreement, &in_[heard_++], sizeof(Value));
  }
  void tell(int to) { requests_.send(*ranks_, to, purpose::agreement, &total_, sizeof(Value)); }

  void merge_heard() {
    for (; heard_ > 0; --heard_) total_.merge(in_[heard_ - 1]);
  }

  void pass_up() {
    merge_heard();
    ranks_->link.stage();
    const int first = is_root() ? 0 : (ranks_->rank - roots) / fan;
    const int last = is_root() ? std::min(roots, ranks_->size) - 1 : first;
    for (int peer = first; peer <= last; ++peer) {
      if (peer == ranks_->rank) continue;
      tell(peer);
      listen(peer);
    }
    phase_ = phase::crossing;
  }

  void pass_down() {
    if (is_root()) {
      merge_heard();
    } else {
      total_ = in_[0];
    }
    ranks_->link.stage();
    for_children([&](int child) { tell(child); });
    phase_ = phase::descending;
  }

  enum class phase { climbing, crossing, descending };

  const group* ranks_ = nullptr;
  phase phase_ = phase::climbing;
  Value total_{};
  std::array<Value, fan> in_{};
  int heard_ = 0;
  requests requests_;
};

}  // namespace herald::detail
