#pragma once

#include "base/agreement.hpp"
#include "base/buffer.hpp"
#include "base/envelope.hpp"
#include "mpi/requests.hpp"

#include <span>
#include <vector>

namespace herald::detail {

/// Sends lists of envelopes as MPI messages, each with its sender's agreement as a trailer.
///
/// A receiver does not know a message's length, and does not probe for it. It posts a buffer of a fixed size.
/// A longer list is announced in that buffer, and follows in pieces of that size, under another tag.
class messenger {
 public:
  /// Where the senders of one `recv` are: listed as members of the group, or else any `count` ranks.
  struct sources {
    std::span<const int> members;
    std::size_t count = members.size();
  };
  struct arrival {
    int source;  ///< A rank of the communicator.
    agreement theirs;
  };

  /// Packs the one message for a peer, empty or not. Peers ascend, and earlier sends have finished.
  void add(int peer, std::span<const envelope> envelopes);

  /// Starts the messages that were added.
  void isend(const group& ranks, tag use, const agreement& own, send_mode mode = send_mode::standard);

  /// The peers of those messages, until they have left.
  std::span<const int> peers() const { return peers_; }

  /// After synchronous sends: whether each receiver has begun to receive. They still need `wait_sends`.
  bool sends_are_matched(const private_comm& comm) { return sends_.test_all(comm); }

  task wait_sends(private_comm& comm) {
    return until(comm, [this, &comm] {
      return sends_.finished(comm) && continuations_.finished(comm) && forget_sends();
    });
  }

  /// Receives one message from each source, side by side. Appends their envelopes, whose data lasts until
  /// `release`, and merges their agreements.
  task recv(const group& ranks, sources from, tag use, std::vector<envelope>& envelopes, agreement& agreed);

  /// The same in two parts: starts to receive one probed message, and finishes all such receives.
  void irecv(const group& ranks, const probed_message& found, tag use);
  task wait_receives(const group& ranks, std::vector<envelope>& envelopes, agreement& agreed);

  /// What the latest `recv` got.
  std::span<const arrival> arrivals() const { return arrivals_; }

  /// Memory for envelopes that arrive in another way. It too lasts until `release`.
  std::byte* allocate(std::size_t bytes) {
    std::byte* const place = room_for(bytes);
    used_ += bytes;
    return place;
  }

  /// At the end of a call.
  void release() {
    used_ = 0;
    if (!more_memory_.empty()) more_memory_.clear();
  }

 private:
  static constexpr std::size_t most_side_by_side = 16;

  bool forget_sends();
  std::byte* room_for(std::size_t bytes);
  void post_receives(const group& ranks, sources from, tag use);
  void take_arrivals(const group& ranks, agreement& agreed);
  bool test_receives(const group& ranks, std::vector<envelope>& envelopes, agreement& agreed);

  std::vector<int> peers_;
  std::vector<std::size_t> ends_;  // Of each message in `packed_`.
  byte_buffer packed_;
  requests sends_;
  requests continuations_;

  requests receives_;
  std::vector<std::byte*> posted_;
  std::vector<MPI_Status> statuses_;
  bool posted_too_much_room_ = false;
  std::vector<std::pair<int, const std::byte*>> announced_;
  std::vector<arrival> arrivals_;
  std::vector<std::span<const std::byte>> lists_;  // Received or on their way, and not yet read.

  // Envelopes point into this memory, so it never moves.
  aligned_memory first_memory_;
  std::vector<aligned_memory> more_memory_;
  std::size_t used_ = 0;
};

}  // namespace herald::detail
