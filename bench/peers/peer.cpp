#include "peers/peer.hpp"

#include "harness/world.hpp"

#include <algorithm>

namespace herald::bench {

peer::peer(const std::string& name, MPI_Comm communicator)
    : contender{{name, true, "--algorithm none --peer " + name}},
      comm{communicator},
      rank{harness::rank_in(comm)},
      ranks{harness::size_of(comm)} {}

std::string peer::refusal(const harness::outline& calls) const {
  return calls.ascending ? "" : "takes only sorted, distinct receivers";
}

void peer::exchange_known(const request& in, response& out) {
  start_sends(in);
  receive_from(in, in.known_senders, out);
}

void peer::deliver_arrivals(api kind, response& out) {
  std::ranges::sort(arrivals, {}, &arrival::sender);
  out.senders.clear();
  for (const arrival& each : arrivals) out.senders.push_back(each.sender);
  if (kind != api::notify) {
    lengths_.clear();
    for (const arrival& each : arrivals) lengths_.push_back(each.bytes);
    std::byte* next = out.allocate(out.senders, lengths_).data();
    for (const arrival& each : arrivals) next = std::copy_n(each.data, each.bytes, next);
  }
  arrivals.clear();
}

void peer::start_sends(const request& in, int with_tag) {
  for (std::size_t i = 0; i < in.receivers.size(); ++i) {
    const std::span<const std::byte> message = in.message(i);
    MPI_Isend(message.data(), static_cast<int>(message.size()), MPI_BYTE, in.receivers[i], with_tag, comm,
              &requests.emplace_back());
  }
}

void peer::receive_from(const request& in, std::span<const int> senders, response& out,
                        std::span<const std::size_t> lengths) {
  if (lengths.empty()) {
    lengths_.assign(senders.size(), in.asked.bytes);
    for (std::size_t i = 0; i < senders.size() && in.asked.kind == api::payloadv; ++i) {
      MPI_Status status;
      MPI_Probe(senders[i], data_tag, comm, &status);
      int bytes = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      lengths_[i] = bytes;
    }
    lengths = lengths_;
  }
  std::byte* next = out.allocate(senders, lengths).data();
  for (std::size_t i = 0; i < senders.size(); ++i) {
    MPI_Irecv(next, static_cast<int>(lengths[i]), MPI_BYTE, senders[i], data_tag, comm,
              &requests.emplace_back());
    next += lengths[i];
  }
  wait_for_requests();
}

void peer::notify_then_receive(const request& in, response& out) {
  start_sends(in);
  // The notify must not wait for these sends: nobody receives them until it ends.
  requests.swap(held_requests_);
  if (no_offsets_.size() < in.offsets.size()) no_offsets_.resize(in.offsets.size());
  exchange({{}, in.receivers, {}, no_offsets_}, out);
  requests.swap(held_requests_);
  receive_from(in, out.senders, out);
}

void peer::wait_for_requests() {
  if (requests.empty()) return;
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
}

std::vector<peer_entry> all_peers() {
  std::vector<peer_entry> peers;
  add_all_to_all_peers(peers);
  add_census_peer(peers);
  add_nbx_peer(peers);
#ifdef HERALD_WITH_PETSC
  add_petsc_peers(peers);
#endif
#ifdef HERALD_WITH_LIBSC
  add_libsc_peers(peers);
#endif
  return peers;
}

}  // namespace herald::bench
