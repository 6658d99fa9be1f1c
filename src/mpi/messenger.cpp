#include "mpi/messenger.hpp"

#include <algorithm>

namespace herald::detail {
namespace {

// Just under the size at which Open MPI's TCP transport adds a handshake.
constexpr std::size_t receive_buffer_bytes = std::size_t{63} << 10;

// The whole first message, if the envelopes follow in others.
struct announcement {
  std::size_t size;
  std::size_t chunk_bytes;
  agreement own;
};

}  // namespace

void messenger::add(int peer, std::span<const envelope> envelopes) {
  std::size_t size = 0;
  for (const envelope& item : envelopes) size += wire::size_of(item);
  std::byte* place = packed_.extend(size + sizeof(announcement));
  for (const envelope& item : envelopes) place = wire::write(place, item);
  peers_.push_back(peer);
  ends_.push_back(packed_.size());
}

void messenger::isend(const group& ranks, tag use, const agreement& own, send_mode mode) {
  ranks.comm.stage();
  const std::size_t chunk_bytes = std::min(ranks.comm.chunk_bytes, receive_buffer_bytes);
  // Beginning after this rank spreads the first messages over all receivers.
  std::size_t next = std::ranges::lower_bound(peers_, ranks.rank) - peers_.begin();
  for (std::size_t count = peers_.size(); count > 0; --count, ++next) {
    if (next == peers_.size()) next = 0;
    std::byte* const first = packed_.data() + (next == 0 ? 0 : ends_[next - 1]);
    std::byte* const trailer = packed_.data() + ends_[next] - sizeof(announcement);
    const std::size_t size = trailer - first;
    if (size == 0 || size + sizeof own <= chunk_bytes) {
      store(trailer, own);
      sends_.isend(ranks, peers_[next], use, first, size + sizeof own, mode);
      continue;
    }
    announcement more{size, chunk_bytes, own};
    more.own.set(agreement::continued);
    store(trailer, more);
    sends_.isend(ranks, peers_[next], use, trailer, sizeof more, mode);
    for_each_chunk(first, size, chunk_bytes, [&](const std::byte* data, std::size_t length) {
      continuations_.isend(ranks, peers_[next], tag::continuation, data, length);
    });
  }
}

bool messenger::forget_sends() {
  peers_.clear();
  ends_.clear();
  packed_.release();
  return true;
}

std::byte* messenger::room_for(std::size_t bytes) {
  if (first_memory_.data() == nullptr) first_memory_ = {least_cached_bytes - 1, cache_line};
  const aligned_memory& current = more_memory_.empty() ? first_memory_ : more_memory_.back();
  if (bytes <= current.size() - used_) return current.data() + used_;
  used_ = 0;
  return more_memory_.emplace_back(std::max(bytes, 2 * most_side_by_side * receive_buffer_bytes), cache_line)
      .data();
}

void messenger::post_receives(const group& ranks, sources from, tag use) {
  ranks.comm.stage();
  const std::size_t first = arrivals_.size();
  const std::size_t count = std::min(from.count - first, most_side_by_side);
  std::byte* const buffers = room_for(count * receive_buffer_bytes);
  for (std::size_t i = 0; i < count; ++i) {
    const int source = from.members.empty() ? MPI_ANY_SOURCE : ranks.member(from.members[first + i]);
    receives_.irecv_from_rank(ranks, source, use, posted_.emplace_back(buffers + i * receive_buffer_bytes),
                              receive_buffer_bytes);
  }
  posted_too_much_room_ = true;
}

void messenger::irecv(const group& ranks, const probed_message& found, tag use) {
  ranks.comm.stage();
  receives_.irecv_from_rank(ranks, found.source, use, posted_.emplace_back(allocate(found.size)), found.size);
}

// Also posts the receives for the lists that were announced.
void messenger::take_arrivals(const group& ranks, agreement& agreed) {
  for (std::size_t i = 0; i < posted_.size(); ++i) {
    int count = 0;
    check(MPI_Get_count(&statuses_[i], MPI_BYTE, &count), "MPI_Get_count");
    std::span<const std::byte> message{posted_[i], static_cast<std::size_t>(count)};
    if (posted_too_much_room_) message = shift_bytes(message, allocate(message.size()));
    const auto list = message.first(message.size() - sizeof(agreement));
    auto theirs = load<agreement>(list.data() + list.size());
    if (theirs.has(agreement::continued)) {
      theirs.clear(agreement::continued);
      announced_.emplace_back(statuses_[i].MPI_SOURCE, message.data());
    } else {
      lists_.push_back(list);
    }
    arrivals_.push_back({statuses_[i].MPI_SOURCE, theirs});
    agreed.merge(theirs);
  }
  posted_.clear();
  posted_too_much_room_ = false;

  for (const auto& entry : announced_) {
    const auto more = load<announcement>(entry.second);
    std::byte* const place = allocate(more.size);
    lists_.emplace_back(place, more.size);
    for_each_chunk(place, more.size, more.chunk_bytes, [&](std::byte* data, std::size_t length) {
      receives_.irecv_from_rank(ranks, entry.first, tag::continuation, data, length);
    });
  }
  announced_.clear();
}

bool messenger::test_receives(const group& ranks, std::vector<envelope>& envelopes, agreement& agreed) {
  if (!posted_.empty()) {
    if (statuses_.size() < posted_.size()) statuses_.resize(posted_.size());
    if (!receives_.finished(ranks.comm, statuses_.data())) return false;
    take_arrivals(ranks, agreed);
  }
  if (!receives_.finished(ranks.comm)) return false;
  for (const auto list : lists_) wire::read(list, envelopes);
  lists_.clear();
  return true;
}

task messenger::wait_receives(const group& ranks, std::vector<envelope>& envelopes, agreement& agreed) {
  arrivals_.clear();
  return until(ranks.comm,
               [this, &ranks, &envelopes, &agreed] { return test_receives(ranks, envelopes, agreed); });
}

task messenger::recv(const group& ranks, sources from, tag use, std::vector<envelope>& envelopes,
                     agreement& agreed) {
  arrivals_.clear();
  if (from.count == 0) return {};
  post_receives(ranks, from, use);
  return until(ranks.comm, [=, this, &ranks, &envelopes, &agreed] {
    while (test_receives(ranks, envelopes, agreed)) {
      if (arrivals_.size() == from.count) return true;
      post_receives(ranks, from, use);
    }
    return false;
  });
}

}  // namespace herald::detail
