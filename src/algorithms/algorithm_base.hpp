#pragma once

#include "algorithms/exchange.hpp"
#include "base/task.hpp"
#include "mpi/group.hpp"

#include <string>

namespace herald::detail {

/// An algorithm, at work on one communicator. Making one may be collective; destroying it is local.
class algorithm_base {
 public:
  algorithm_base() = default;
  algorithm_base(const algorithm_base&) = delete;
  algorithm_base& operator=(const algorithm_base&) = delete;
  virtual ~algorithm_base() = default;

  /// Decides which of `x.outgoing` are eager, takes all of them to `x.envelopes` of their receivers, and
  /// merges the agreements of all ranks.
  virtual task deliver(exchange& x) = 0;

  virtual std::string description() const = 0;
};

/// An algorithm on MPI alone. docs/architecture.md has the rules for writing one.
class classic_algorithm : public algorithm_base {
 public:
  static constexpr std::size_t usual_inline_bytes = 4000;  ///< Above it, Open MPI adds a handshake in a node.

  classic_algorithm(group members, std::string name, std::size_t inline_bytes = usual_inline_bytes)
      : ranks{std::move(members)}, name_{std::move(name)}, inline_bytes_{inline_bytes} {}

  task deliver(exchange& x) final {
    x.long_data.node = nullptr;
    if (!x.inline_bytes) x.inline_bytes = inline_bytes_;
    for (envelope& item : x.outgoing) {
      if (item.size > *x.inline_bytes) x.send_by_rendezvous(item);
    }
    x.long_data.start_sends();
    x.envelopes = x.outgoing;
    x.run_on(ranks);
    return run(x);
  }

  /// Runs the algorithm as a part of `node`, on one leader of each node.
  task run_between(const topology& nodes, exchange& x) {
    x.run_on(ranks, &nodes);
    return run(x);
  }

  std::string description() const override { return name_; }

 protected:
  /// Takes each of `x.envelopes` to its destination, so that every rank hears from every other.
  virtual task run(exchange& x) = 0;

  const group ranks;

 private:
  std::string name_;
  std::size_t inline_bytes_;
};

}  // namespace herald::detail
