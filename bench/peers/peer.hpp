#pragma once

#include <herald/harness/contender.hpp>

#include "peers/peers.hpp"

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace herald::bench {

using harness::api;
using harness::request;
using harness::response;

/// A protocol with wildcard receives alternates between its tag and the next, so that a rank that is one call
/// ahead cannot be mistaken.
enum tag { data_tag = 1, barrier_tag = 2, census_tag = 3, nbx_tag = 5 };

/// What the peers share. They keep their buffers, check nothing, and are told the longest message of a case.
class peer : public harness::contender {
 public:
  peer(const std::string& name, MPI_Comm communicator);

  /// Its name and version, if the peer needs more than MPI.
  static std::string library() { return {}; }

  std::string refusal(const harness::outline& calls) const override;
  void exchange_known(const request& in, response& out) override;
  std::optional<std::size_t> inline_bytes() const override { return staging_limit; }

 protected:
  /// Up to this size, a second copy of a message costs less than a second message.
  static constexpr std::size_t staging_limit = 32 << 10;

  /// A message that has arrived outside its final place.
  struct arrival {
    int sender;
    std::size_t bytes;
    const std::byte* data;
  };

  /// Orders `arrivals` and copies them into the result.
  void deliver_arrivals(api kind, response& out);

  /// Starts a send of each message. Doing so before the discovery lets the two overlap.
  void start_sends(const request& in, int with_tag = data_tag);

  /// Receives those sends from ascending senders, straight into the result. Without `lengths`, messages of
  /// variable length are probed.
  void receive_from(const request& in, std::span<const int> senders, response& out,
                    std::span<const std::size_t> lengths = {});

  /// For messages that do not ride on the discovery: runs `exchange` as a bare notify, and moves them
  /// directly.
  void notify_then_receive(const request& in, response& out);

  void wait_for_requests();

  MPI_Comm comm;
  int rank;
  int ranks;
  std::vector<arrival> arrivals;
  std::vector<MPI_Request> requests;  ///< Sends and receives that end with the call.

 private:
  std::vector<std::size_t> lengths_;
  std::vector<std::size_t> no_offsets_;
  std::vector<MPI_Request> held_requests_;
};

/// Grows without ever shrinking, and returns the start.
inline std::byte* room(std::vector<std::byte>& buffer, std::size_t bytes) {
  if (buffer.size() < bytes) buffer.resize(bytes);
  return buffer.data();
}

template <class Peer, class... Settings>
peer_entry entry_for(const std::string& name, const Settings&... settings) {
  return {name, [=](MPI_Comm comm) { return std::make_shared<Peer>(name, comm, settings...); },
          Peer::library()};
}

void add_all_to_all_peers(std::vector<peer_entry>& peers);
void add_census_peer(std::vector<peer_entry>& peers);
void add_nbx_peer(std::vector<peer_entry>& peers);
void add_petsc_peers(std::vector<peer_entry>& peers);
void add_libsc_peers(std::vector<peer_entry>& peers);

}  // namespace herald::bench
