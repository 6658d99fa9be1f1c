// The textbook NBX: synchronous sends, probing, and a non-blocking barrier once one's own sends are matched.

#include "harness/world.hpp"
#include "peers/peer.hpp"

#include <array>
#include <type_traits>

namespace herald::bench {
namespace {

class mpi_barrier {
 public:
  mpi_barrier(MPI_Comm comm, int /*rank*/, int /*ranks*/) { MPI_Ibarrier(comm, &request_); }

  bool done() {
    int flag = 0;
    MPI_Test(&request_, &flag, MPI_STATUS_IGNORE);
    return flag != 0;
  }

 private:
  MPI_Request request_ = MPI_REQUEST_NULL;
};

// For SimGrid, whose MPI_Ibarrier lets ranks leave before others have entered.
class dissemination_barrier {
 public:
  dissemination_barrier(MPI_Comm comm, int rank, int ranks) : comm_{comm}, rank_{rank}, ranks_{ranks} {}

  bool done() {
    for (;; distance_ *= 2) {
      int flag = 0;
      MPI_Testall(2, requests_.data(), &flag, MPI_STATUSES_IGNORE);
      if (flag == 0) return false;
      if (distance_ >= ranks_) return true;
      MPI_Irecv(nullptr, 0, MPI_BYTE, (rank_ + ranks_ - distance_) % ranks_, barrier_tag, comm_,
                &requests_[0]);
      MPI_Isend(nullptr, 0, MPI_BYTE, (rank_ + distance_) % ranks_, barrier_tag, comm_, &requests_[1]);
    }
  }

 private:
  MPI_Comm comm_;
  int rank_;
  int ranks_;
  int distance_ = 1;
  std::array<MPI_Request, 2> requests_{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
};

using barrier = std::conditional_t<harness::simulated, dissemination_barrier, mpi_barrier>;

class nbx final : public peer {
 public:
  using peer::peer;

  std::string description() const override {
    return harness::simulated ? "NBX with a point-to-point barrier" : "NBX with MPI_Ibarrier";
  }

  void exchange(const request& in, response& out) override {
    if (in.longest_bytes > staging_limit) return notify_then_receive(in, out);
    const int call_tag = nbx_tag + (parity_ ^= 1);
    sends_.resize(in.receivers.size());
    for (std::size_t i = 0; i < sends_.size(); ++i) {
      MPI_Issend(in.message(i).data(), static_cast<int>(in.message(i).size()), MPI_BYTE, in.receivers[i],
                 call_tag, comm, &sends_[i]);
    }
    for (int matched = 0; matched == 0;) {
      receive_waiting(call_tag);
      MPI_Testall(static_cast<int>(sends_.size()), sends_.data(), &matched, MPI_STATUSES_IGNORE);
    }
    for (barrier everyone{comm, rank, ranks}; !everyone.done();) receive_waiting(call_tag);
    wait_for_requests();
    deliver_arrivals(in.asked.kind, out);
  }

 private:
  void receive_waiting(int call_tag) {
    for (;;) {
      int found = 0;
      MPI_Status status;
      MPI_Iprobe(MPI_ANY_SOURCE, call_tag, comm, &found, &status);
      if (found == 0) return;
      int bytes = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      if (arrivals.size() == staged_.size()) staged_.emplace_back();
      std::byte* const place = room(staged_[arrivals.size()], bytes);
      MPI_Irecv(place, bytes, MPI_BYTE, status.MPI_SOURCE, call_tag, comm, &requests.emplace_back());
      arrivals.push_back({status.MPI_SOURCE, static_cast<std::size_t>(bytes), place});
    }
  }

  std::vector<MPI_Request> sends_;
  std::vector<std::vector<std::byte>> staged_;
  int parity_ = 0;
};

}  // namespace

void add_nbx_peer(std::vector<peer_entry>& peers) { peers.push_back(entry_for<nbx>("mpi-nbx")); }

}  // namespace herald::bench
