#pragma once

#include "algorithms/exchange.hpp"
#include "mpi/topology.hpp"
#include "node/direct_copy.hpp"
#include "node/relay.hpp"
#include "node/reusable_segment.hpp"

namespace herald::detail {

/// One rank's hold on its node's shared memory, and the ways through it.
class node_memory final : public node_transport {
 public:
  node_memory(private_comm& comm, const topology& nodes, reusable_segment segment, bool oversubscribed_node);

  /// How a node's ranks are arranged, as its steps need to know.
  static node_steps::shape shape_of(const topology& nodes, int rank, bool oversubscribed_node);

  /// Decides which of the envelopes for this node are eager.
  void choose_rendezvous(exchange& x) const {
    if (x.inline_bytes || x.agreed.size + x.agreed.receivers >= magnitude(direct_.least_bytes())) [[unlikely]]
      hold_back_long_data(x);
  }

  /// The whole algorithm, where this is the only node: one step.
  task deliver(exchange& x);

  bool reaches(int rank) const override { return nodes_.node_of(rank) == here_; }
  task move(const transfers& all) override;
  aligned_memory inbox_memory(std::size_t size) override;

  void release_scratch() override { relay_.release(); }

  relay& envelope_relay() { return relay_; }

 private:
  void hold_back_long_data(exchange& x) const;
  void write_envelopes(exchange& x);
  template <class Byte>
  void take_reached(const transfers& all, std::vector<transfer<Byte>> transfers::* direction);

  const topology& nodes_;
  int here_;
  reusable_segment segment_;
  node_steps steps_;
  stream stream_{steps_};
  relay relay_{steps_, stream_};
  direct_copy direct_{steps_, stream_};
  transfers short_;
  transfers long_;
};

}  // namespace herald::detail
