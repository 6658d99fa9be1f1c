#include "helpers/halo/stream.hpp"

#include "base/bytes.hpp"
#include "mpi/requests.hpp"

#include <algorithm>

namespace herald::detail {
namespace {

static_assert(sizeof(ring_offer) <= halo_envelope::fault_bytes, "an offer must fit any posted receive");

/// A rank that only sends would otherwise fill a slow receiver's memory with eager messages.
constexpr int most_unanswered = 128;

template <class Byte, class Post>
void for_each_piece(const halo_core& core, std::span<Byte> rest, Post post) {
  for_each_chunk(rest.data(), rest.size(), body_layout::piece_bytes(rest.size(), core.chunk_bytes),
                 [&](Byte* first, std::size_t bytes) { post(std::span{first, bytes}); });
}

void post_receive(const halo_core& core, int peer, std::span<std::byte> room, MPI_Request* request) {
  check(MPI_Irecv(room.data(), static_cast<int>(room.size()), MPI_BYTE, peer, *core.tag, core.comm, request),
        "MPI_Irecv");
}

}  // namespace

bool request_list::test_all() {
  int done = 0;
  // Unlike MPI_Testall in Open MPI, this looks again after it has made progress.
  for (; !requests_.empty(); requests_.pop_back()) {
    check(MPI_Test(&requests_.back(), &done, MPI_STATUS_IGNORE), "MPI_Test");
    if (done == 0) return false;
  }
  return true;
}

void outgoing_stream::replace_ring(std::shared_ptr<reusable_segment> segment, std::size_t offset,
                                   ring_shape shape) {
  if (ring_) ring_.close();
  ring_ = {};
  offer_.reset();
  segment_ = std::move(segment);
  if (!segment_) return;
  ring_ = {segment_->data() + offset, shape};
  ring_.clear();
  offer_ = {{}, offset, shape};
}

[[gnu::noinline]] void outgoing_stream::send(const halo_core& core, halo_envelope envelope,
                                             std::span<const std::byte> body, std::byte* buffer,
                                             request_list& sends, counters& tally) {
  const auto post = [&](std::span<const std::byte> bytes, bool synchronous = false) {
    check((synchronous ? MPI_Issend : MPI_Isend)(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE,
                                                 peer_, tag_, core.comm, sends.add()),
          "MPI_Isend");
    ++tally.mpi_messages;
    tally.mpi_bytes += bytes.size();
  };
  ++sent_;
  if (ring_) ring_.bypass(sent_);

  if (offer_) offer_->segment = segment_->share_with(1);
  const stream_header header{envelope, body.size(), offer_.has_value()};
  const std::size_t first_part = layout_.admit(header);
  std::byte* const behind = offer_ ? buffer + sizeof header : buffer + headroom;
  store(behind - sizeof header, header);
  if (body.data() != behind) copy_bytes(behind, body.data(), first_part);
  const std::byte* const end = offer_ ? store(behind, *offer_) : behind + first_part;
  offer_.reset();

  unanswered_ = (unanswered_ + 1) % most_unanswered;
  post({behind - sizeof header, end}, unanswered_ == 0);
  for_each_piece(core, body.subspan(first_part), post);
}

void incoming_stream::expect(const halo_core& core, std::size_t body_bytes) {
  expected_bytes_ = std::max(expected_bytes_, body_bytes);
  receives_.reserve(body_layout::most_messages(expected_bytes_, core.chunk_bytes));
  if (phase_ == phase::idle) grow();
}

void incoming_stream::grow() {
  room_in(buffer_, sizeof(stream_header) + std::max(expected_bytes_, layout_.capacity()));
}

[[gnu::noinline]] void incoming_stream::post_header(const halo_core& core) {
  grow();
  post_receive(core, peer_, {buffer_.data(), sizeof(stream_header) + layout_.capacity()}, receives_.add());
  phase_ = phase::header_posted;
}

[[gnu::noinline]] bool incoming_stream::receive(const halo_core& core, const destination& direct) {
  if (phase_ == phase::idle) post_header(core);
  if (phase_ == phase::header_posted) {
    if (!receives_.test()) return false;
    read_header(core, direct);
    phase_ = phase::body_posted;
  }
  if (!receives_.test()) return false;
  phase_ = phase::arrived;
  return true;
}

void incoming_stream::read_header(const halo_core& core, const destination& direct) {
  const auto header = load<stream_header>(buffer_.data());
  next_ = {header.envelope, buffer_.data() + sizeof header};
  if (header.has_offer != 0 && may_attach_) attach(load<ring_offer>(next_.body));
  const std::size_t first_part = layout_.admit(header);
  const std::size_t bytes = header.body_bytes;
  if (first_part == bytes) return;

  std::byte* body = buffer_.data() + sizeof header;
  if (header.envelope == direct.envelope && bytes == direct.body.size()) {
    body = direct.body.data();
    copy_bytes(body, next_.body, first_part);
  } else if (buffer_.size() < sizeof header + bytes) {
    const aligned_memory smaller = std::move(buffer_);
    body = room_in(buffer_, sizeof header + bytes) + sizeof header;
    copy_bytes(body, next_.body, first_part);
  }
  next_.body = body;
  for_each_piece(core, std::span{body + first_part, body + bytes},
                 [&](std::span<std::byte> piece) { post_receive(core, peer_, piece, receives_.add()); });
}

void incoming_stream::attach(const ring_offer& offer) {
  segment_ = reusable_segment::attach(offer.segment);
  ring_ = segment_ ? ring_reader{segment_.data() + offer.offset, offer.shape} : ring_reader{};
}

}  // namespace herald::detail
