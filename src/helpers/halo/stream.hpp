#pragma once

// The ordered stream of a halo's messages from one rank to one neighbour, through a ring or through MPI.
//
// An MPI message is a header, with as much of the body behind it as fits the receive that is posted. The rest
// follows in pieces. So no receive is ever too short, whatever the two ranks pass, and most of a long body
// can go from array to array. Both ends work out the receiver's capacity from the messages so far.
//
// A ring is offered in a header. Nobody waits for the answer: messages go through MPI until the receiver has
// attached the ring, and for ever if it cannot.

#include "base/aligned_memory.hpp"
#include "helpers/halo/core.hpp"
#include "helpers/halo/envelope.hpp"
#include "helpers/halo/ring.hpp"

#include <memory>
#include <span>
#include <vector>

namespace herald::detail {

/// Makes `memory` hold at least `bytes`, and forgets its contents if it must grow.
inline std::byte* room_in(aligned_memory& memory, std::size_t bytes) {
  if (memory.size() < bytes) [[unlikely]]
    memory = aligned_memory{bytes, alignof(std::max_align_t)};
  return memory.data();
}

/// MPI requests that are tested together.
class request_list {
 public:
  void reserve(std::size_t count) { requests_.reserve(count); }
  MPI_Request* add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  /// Whether all have completed.
  bool test() { return requests_.empty() || test_all(); }

 private:
  bool test_all();

  std::vector<MPI_Request> requests_;
};

struct stream_header {
  halo_envelope envelope;
  std::uint64_t body_bytes;
  std::uint64_t has_offer;  ///< A `ring_offer` lies behind the header, in place of the body.
};

struct ring_offer {
  segment_address segment;
  std::size_t offset;
  ring_shape shape;
};

/// How a body is cut into MPI messages.
///
/// A piece is long enough for a network's full bandwidth, and still eager over TCP, where a few of them cost
/// less than a rendezvous. A longer body goes whole, as only then can MPI deliver it without a copy.
class body_layout {
 public:
  /// What the next header may have behind it.
  std::size_t capacity() const { return capacity_; }

  /// The bytes of the body that lie behind this header. Each header passes here once, at each end.
  std::size_t admit(const stream_header& header) {
    const std::size_t bytes = header.body_bytes;
    if (bytes > most_pieces * piece) return 0;
    const std::size_t behind = header.has_offer != 0 ? 0 : std::min(bytes, capacity_);
    capacity_ = std::clamp(bytes, capacity_, piece);
    return behind;
  }

  /// The length of the messages in which the `rest` follows.
  static std::size_t piece_bytes(std::size_t rest, std::size_t chunk_bytes) {
    return std::min(rest <= most_pieces * piece ? piece : rest, chunk_bytes);
  }

  static std::size_t most_messages(std::size_t body_bytes, std::size_t chunk_bytes) {
    return 2 + most_pieces + body_bytes / chunk_bytes;
  }

 private:
  static constexpr std::size_t piece = std::size_t{63} << 10;
  static constexpr std::size_t most_pieces = 4;

  std::size_t capacity_ = halo_envelope::fault_bytes;
};

class outgoing_stream {
 public:
  /// What the buffer of a message through MPI needs before the body.
  static constexpr std::size_t headroom = round_up(sizeof(stream_header) + sizeof(ring_offer), 64);

  outgoing_stream() = default;
  outgoing_stream(int peer, int tag) : peer_{peer}, tag_{tag} {}

  /// Leaves the present ring for a new one, or for none if `segment` is null.
  void replace_ring(std::shared_ptr<reusable_segment> segment, std::size_t offset, ring_shape shape);

  /// Where the next body goes in the ring. Null if it would have to go through MPI.
  std::byte* slot() { return ring_ && ring_.has_room(sent_ + 1) ? ring_.body(sent_ + 1) : nullptr; }
  /// Whether a missing slot will come.
  bool has_reader() const { return ring_.has_reader(); }
  void publish(halo_envelope envelope) { ring_.publish(++sent_, envelope); }

  /// Sends through MPI. `buffer` has `headroom` bytes and room for the body, which may lie there already.
  /// Both must last until `sends` have completed.
  void send(const halo_core& core, halo_envelope envelope, std::span<const std::byte> body, std::byte* buffer,
            request_list& sends, counters& tally);

  /// Notes that the peer has caught up.
  void heard_from_peer() { unanswered_ = 0; }

 private:
  ring_writer ring_;
  std::uint64_t sent_ = 0;
  int peer_ = 0;
  int tag_ = 0;
  int unanswered_ = 0;
  body_layout layout_;
  std::optional<ring_offer> offer_;
  std::shared_ptr<reusable_segment> segment_;
};

class incoming_stream {
 public:
  struct message {
    halo_envelope envelope;
    const std::byte* body;
  };

  /// Where the body of the message with this envelope may go at once. Null: in the stream's own memory.
  struct destination {
    halo_envelope envelope;
    std::span<std::byte> body;
  };

  incoming_stream() = default;
  incoming_stream(int peer, bool may_attach) : peer_{peer}, may_attach_{may_attach} {}

  /// Says how long bodies get, so that memory grows with the calls and not with their timing.
  void expect(const halo_core& core, std::size_t body_bytes);

  /// Posts the receive for the next message, if that is sure to come through MPI.
  void prepare(const halo_core& core) {
    if (!ring_ && phase_ == phase::idle) post_header(core);
  }

  /// The next message, if it has come. It stays until `release`.
  const message* peek(const halo_core& core, const destination& direct) {
    if (phase_ == phase::idle && ring_) [[likely]] {
      const ring_reader::location where = ring_.find(consumed_ + 1);
      if (where == ring_reader::location::not_sent) return nullptr;
      if (where == ring_reader::location::slot) {
        next_ = {ring_.envelope(consumed_ + 1), ring_.body(consumed_ + 1)};
        phase_ = phase::arrived;
      }
    }
    return phase_ == phase::arrived || receive(core, direct) ? &next_ : nullptr;
  }

  void release() {
    phase_ = phase::idle;
    ++consumed_;
    if (ring_) ring_.consume(consumed_);
  }

  /// Whether `peek` is sure to ask MPI.
  bool is_receiving() const { return phase_ == phase::header_posted || phase_ == phase::body_posted; }

 private:
  enum class phase { idle, header_posted, body_posted, arrived };

  void grow();
  void post_header(const halo_core& core);
  bool receive(const halo_core& core, const destination& direct);
  void read_header(const halo_core& core, const destination& direct);
  void attach(const ring_offer& offer);

  ring_reader ring_;
  std::uint64_t consumed_ = 0;
  phase phase_ = phase::idle;
  int peer_ = 0;
  bool may_attach_ = false;
  message next_{};
  body_layout layout_;
  std::size_t expected_bytes_ = 0;
  aligned_memory buffer_;
  request_list receives_;
  reusable_segment segment_;
};

}  // namespace herald::detail
