#pragma once

#include "base/aligned_memory.hpp"
#include "base/buffer.hpp"
#include "base/transfers.hpp"
#include "mpi/requests.hpp"

namespace herald::detail {

/// Moves data between the ranks of a node without MPI. Only `node` has one.
class node_transport {
 public:
  virtual bool reaches(int rank) const = 0;

  /// All ranks of the node call it together. It takes the transfers that it reaches.
  virtual task move(const transfers& all) = 0;

  /// Memory for an inbox, which `move` fills faster than other memory; empty if there is none.
  virtual aligned_memory inbox_memory(std::size_t size) = 0;

  /// At the end of a call.
  virtual void release_scratch() = 0;

 protected:
  ~node_transport() = default;
};

/// Data that goes straight from its sender's memory to its final place, while the envelopes find their way.
/// The sends start before the algorithm does, so the data never waits for the agreement.
class rendezvous : public transfers {
 public:
  explicit rendezvous(const group& all) : all_{all} {}

  int rank() const { return all_.rank; }
  bool goes_through_node(int peer) const { return node != nullptr && node->reaches(peer); }

  void begin(tag use) {
    clear();
    large_sends.clear();
    data_tag_ = use;
    lent = deferred_ = false;
  }

  /// Starts `sends` and `large_sends`: now, or else when `allow_lending` is called.
  void start_sends();

  /// From now on, MPI and other ranks may read the caller's memory at any time.
  void allow_lending();

  /// Finishes `receives`, and if `with_node` all transfers within the node.
  task receive(bool with_node);

  /// Makes the large messages the transfers of the next `receive`, and copies this rank's own.
  void go_on_to_large(const receive_list& large_receives);

  task wait_sends();

  /// After a call that failed: takes the `bytes` that `source` has started to send, and drops them.
  task discard(int source, std::size_t bytes);

  /// After a call whose ranks never met: drops whatever has come, and says whether this rank's sends are
  /// gone.
  bool discard_any();

  send_list large_sends;  ///< Single messages that follow an envelope's table of lengths.
  node_transport* node = nullptr;
  bool may_lend = true;  ///< False while a non-blocking call is only being started.
  bool lent = false;     ///< The caller's memory must stay until the call ends.

 private:
  void isend_remote(const send_list& list);

  const group& all_;
  tag data_tag_ = tag::rendezvous;
  bool deferred_ = false;
  requests sending_;
  requests receiving_;
  byte_buffer discarded_;
};

}  // namespace herald::detail
