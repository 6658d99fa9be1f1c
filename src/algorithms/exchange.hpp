#pragma once

#include <herald/algorithm.hpp>

#include "base/agreement.hpp"
#include "base/envelope.hpp"
#include "mpi/messenger.hpp"
#include "mpi/rendezvous.hpp"
#include "mpi/topology.hpp"

#include <optional>
#include <string>
#include <vector>

namespace herald::detail {

/// One call, as an algorithm sees it: the envelopes that this rank holds, and MPI's operations on them. Each
/// MPI message holds all the envelopes for one peer, and carries `agreed`; each receive merges it.
/// A communicator reuses one exchange for all its calls.
class exchange {
 public:
  explicit exchange(const group& all) : long_data{all}, ranks_{&all} {}

  // What the classic algorithms are written in. Peers are members of the algorithm's group.

  /// Where an envelope must end up.
  int destination(const envelope& item) const {
    return nodes_ != nullptr ? nodes_->node_of(item.to) : item.to;
  }

  /// Sends each envelope to `next_hop(destination)`, or keeps it if that is this rank. Each of `partners`,
  /// which ascend, gets a message even if no envelope goes there.
  template <class NextHop>
  void isend_via(NextHop next_hop, std::span<const int> partners, tag use = tag::envelopes,
                 send_mode mode = send_mode::standard) {
    for (envelope& item : envelopes) item.hop = next_hop(destination(item));
    isend_to_hops(partners, use, mode);
  }

  /// The same, straight to each destination.
  void isend_all(std::span<const int> partners = {}, tag use = tag::envelopes) {
    isend_via(std::identity{}, partners, use);
  }

  /// For `iprobe` and `recv_any`.
  void isend_all_to_wildcard() { isend_all({}, wildcard_tag()); }
  void issend_all_to_wildcard() { isend_via(std::identity{}, {}, wildcard_tag(), send_mode::synchronous); }

  /// The peers of the sends in flight, ascending.
  std::span<const int> receivers() const { return messages.peers(); }

  bool sends_are_matched() { return messages.sends_are_matched(ranks_->comm); }
  task wait_sends() { return messages.wait_sends(ranks_->comm); }

  /// One message from each source, side by side.
  task recv(std::span<const int> sources, tag use = tag::envelopes) {
    return messages.recv(*ranks_, {sources}, use, envelopes, agreed);
  }

  /// `count` messages from MPI_ANY_SOURCE.
  task recv_any(std::size_t count) {
    return messages.recv(*ranks_, {{}, count}, wildcard_tag(), envelopes, agreed);
  }

  /// The same, for a rank that does not know the count.
  probed_message iprobe() const { return detail::iprobe(*ranks_, MPI_ANY_SOURCE, wildcard_tag()); }
  void irecv(const probed_message& found) { messages.irecv(*ranks_, found, wildcard_tag()); }
  task wait_receives() { return messages.wait_receives(*ranks_, envelopes, agreed); }

  tag wildcard_tag() const { return ranks_->comm.wildcard_tag(); }

  /// Lets the caller go on, and be back later.
  auto pause() const { return ranks_->comm.pause(); }

  /// Makes the call fail on every rank. The first cause is the one reported.
  void blame(std::string text);

  /// Notes a cause that counts only if no other rank's fault explains it.
  void suspect(std::string text);

  std::vector<envelope> envelopes;  ///< Those that this rank holds. In the end, those for it, in any order.
  agreement agreed;                 ///< This rank's own at first, and everyone's in the end.

  // What the pipeline, `classic_algorithm` and `node` set up.

  /// Lists an outgoing envelope, and returns it to be filled in. Receivers come in ascending order.
  [[gnu::always_inline]] envelope& add(int to, const std::byte* data, std::size_t size) {
    const int from = long_data.rank();
    envelope& item = to == from ? own.emplace() : outgoing.emplace_back();
    item = {.data = data, .size = size, .from = from, .to = to};
    return item;
  }

  /// Takes an outgoing envelope's data out of the algorithm's hands.
  void send_by_rendezvous(envelope& item) {
    item.eager = false;
    agreed.set(agreement::rendezvous);
    if (long_data.goes_through_node(item.to)) agreed.set(agreement::on_node);
    long_data.sends.push_back({item.to, item.data, item.size});
  }

  /// The group that runs the algorithm. With `nodes`, member n stands for all ranks of node n.
  void run_on(const group& members, const topology* nodes = nullptr) {
    ranks_ = &members;
    nodes_ = nodes;
  }

  std::vector<envelope> outgoing;  ///< By ascending receiver; never this rank.
  std::optional<envelope> own;     ///< For this rank itself; the pipeline delivers it.
  agreement previous;              ///< Of the last call that all ranks agreed on.
  std::string cause;
  std::string suspicion;
  std::optional<std::size_t> inline_bytes;
  const superset_callback* callback = nullptr;
  messenger messages;
  rendezvous long_data;

 private:
  void isend_to_hops(std::span<const int> partners, tag use, send_mode mode);

  const group* ranks_;
  const topology* nodes_ = nullptr;
};

}  // namespace herald::detail
