#include "mpi/mailer.hpp"

#include <algorithm>

namespace herald::detail {
namespace {

// Just under the size at which Open MPI's TCP transport adds a handshake.
std::size_t piece_bytes(const channel& link) { return std::min(link.chunk_bytes, std::size_t{63} << 10); }

void keep_spare(byte_buffer& buffer, std::size_t room) {
  if (buffer.capacity() - buffer.size() < room) buffer.reserve(2 * buffer.size() + room);
}

constexpr auto any_source = [](std::size_t) { return MPI_ANY_SOURCE; };

}  // namespace

byte_buffer& mailer::frame(int peer) {
  auto place = frames_.end();
  if (!frames_.empty() && peer <= frames_.back().peer) {
    place = std::ranges::lower_bound(frames_, peer, {}, &addressed::peer);
    if (place->peer == peer) return buffers_[place->buffer];
  }
  const std::size_t unused = frames_.size();
  frames_.insert(place, {peer, unused});
  if (unused == buffers_.size()) buffers_.emplace_back().reserve(256);
  buffers_[unused].clear();
  return buffers_[unused];
}

void mailer::send(const group& ranks, purpose use, const verdict& own, requests::mode how) {
  ranks.link.stage();
  const std::size_t piece = piece_bytes(ranks.link);
  // Beginning after this rank spreads the first messages over all receivers.
  std::size_t next = std::ranges::lower_bound(frames_, ranks.rank, {}, &addressed::peer) - frames_.begin();
  for (std::size_t count = frames_.size(); count > 0; --count, ++next) {
    if (next == frames_.size()) next = 0;
    byte_buffer& data = buffers_[frames_[next].buffer];
    append(data, &own, sizeof own);
    for (std::size_t at = 0; at <= data.size(); at += piece) {
      sends_.send(ranks, frames_[next].peer, use, data.data() + at, std::min(piece, data.size() - at), how);
    }
  }
}

void mailer::expect(const group& ranks, int source, purpose use) {
  const std::size_t piece = piece_bytes(ranks.link);
  // Into spare capacity: in a build without optimisation, even growing by bytes that stay unset takes a loop.
  keep_spare(held, piece);
  check(MPI_Irecv(held.data() + held.size(), static_cast<int>(piece), MPI_BYTE, source, ranks.tag(use),
                  ranks.link.comm, &receive_),
        "MPI_Irecv");
}

bool mailer::arrived(const group& ranks, purpose use, verdict& agreed) {
  const std::size_t piece = piece_bytes(ranks.link);
  for (MPI_Status status; finished(ranks.link, receive_, &status); expect(ranks, last_source_, use)) {
    int count = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &count), "MPI_Get_count");
    last_source_ = status.MPI_SOURCE;
    extend(held, count);
    keep_spare(held, piece);  // Also after the last frame, so that no other order of arrival needs more.
    if (static_cast<std::size_t>(count) == piece) continue;
    const std::size_t end = held.size() - sizeof(verdict);
    agreed.merge(load<verdict>(held.data() + end));
    held.resize(end, boost::container::default_init);
    return true;
  }
  return false;
}

// Takes `count` frames, the i-th from `source_of(i)`.
template <class Sources>
task mailer::take(const group& ranks, std::size_t count, Sources source_of, purpose use, verdict& agreed,
                  bool then_flush) {
  return until(ranks.link, [=, this, &ranks, &agreed, taken = std::size_t{0}]() mutable {
    for (; taken < count; ++taken) {
      if (receive_ == MPI_REQUEST_NULL) {
        ranks.link.stage();
        expect(ranks, source_of(taken), use);
      }
      if (!arrived(ranks, use, agreed)) return false;
    }
    return !then_flush || sent(ranks.link);
  });
}

task mailer::collect(const group& ranks, std::span<const int> sources, purpose use, verdict& agreed) {
  return take(
      ranks, sources.size(), [&ranks, sources](std::size_t i) { return ranks.member(sources[i]); }, use,
      agreed, true);
}

task mailer::collect_any(const group& ranks, std::size_t count, verdict& agreed) {
  return take(ranks, count, any_source, ranks.link.unannounced(), agreed, true);
}

task mailer::receive(const group& ranks, int source, verdict& agreed) {
  return take(
      ranks, 1, [&ranks, source](std::size_t) { return ranks.member(source); }, purpose::frame, agreed,
      false);
}

task mailer::receive_any(const group& ranks, verdict& agreed) {
  return take(ranks, 1, any_source, ranks.link.unannounced(), agreed, false);
}

bool mailer::probe(const group& ranks) {
  int found = 0;
  check(MPI_Iprobe(MPI_ANY_SOURCE, ranks.tag(ranks.link.unannounced()), ranks.link.comm, &found,
                   MPI_STATUS_IGNORE),
        "MPI_Iprobe");
  return found != 0;
}

}  // namespace herald::detail
