// A reduce-scatter tells each rank how many messages to expect, and wildcard receives take that many.

#include "peers/peer.hpp"

#include <algorithm>

namespace herald::bench {
namespace {

class census final : public peer {
 public:
  using peer::peer;

  std::string description() const override { return "reduce-scatter census"; }

  void exchange(const request& in, response& out) override {
    if (in.longest_bytes > staging_limit) return notify_then_receive(in, out);
    const int call_tag = census_tag + (parity_ ^= 1);
    start_sends(in, call_tag);
    std::ranges::fill(addressed_, 0);
    for (const int receiver : in.receivers) addressed_[receiver] = 1;
    int expected = 0;
    MPI_Reduce_scatter_block(addressed_.data(), &expected, 1, MPI_INT, MPI_SUM, comm);

    std::byte* next = room(staged_, expected * in.longest_bytes);
    for (; expected > 0; --expected) {
      MPI_Status status;
      MPI_Recv(next, static_cast<int>(in.longest_bytes), MPI_BYTE, MPI_ANY_SOURCE, call_tag, comm, &status);
      int bytes = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      arrivals.push_back({status.MPI_SOURCE, static_cast<std::size_t>(bytes), next});
      next += bytes;
    }
    deliver_arrivals(in.asked.kind, out);
    wait_for_requests();
  }

 private:
  std::vector<int> addressed_ = std::vector<int>(ranks);
  std::vector<std::byte> staged_;
  int parity_ = 0;
};

}  // namespace

void add_census_peer(std::vector<peer_entry>& peers) { peers.push_back(entry_for<census>("mpi-pcx")); }

}  // namespace herald::bench
