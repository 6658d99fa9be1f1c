#pragma once

#include "base/parcel.hpp"
#include "base/until.hpp"
#include "mpi/group.hpp"

#include <boost/container/small_vector.hpp>

namespace herald::detail {

/// Whether a request has finished. The simulator charges for every poll, so there a blocking call waits
/// instead, unless it has other things to watch.
inline bool finished(const channel& link, MPI_Request& request, MPI_Status* status, bool may_wait = true) {
  int done = 1;
  if (simulated && link.blocking && may_wait) {
    check(MPI_Wait(&request, status), "MPI_Wait");
  } else {
    check(MPI_Test(&request, &done, status), "MPI_Test");
  }
  return done != 0;
}

/// Messages in flight. Their buffers must stay until `test` has said true.
class requests {
 public:
  enum class mode { standard, synchronous };

  /// At most INT_MAX bytes, as with `receive`.
  void send(const group& ranks, int to, purpose use, const void* data, std::size_t size,
            mode how = mode::standard) {
    const auto start = how == mode::standard ? MPI_Isend : MPI_Issend;
    check(start(data, static_cast<int>(size), MPI_BYTE, ranks.member(to), ranks.tag(use), ranks.link.comm,
                add()),
          "MPI_Isend");
    ++ranks.link.sent->mpi_messages;
    ranks.link.sent->mpi_bytes += size;
  }

  void receive(const group& ranks, int from, purpose use, void* data, std::size_t size) {
    check(MPI_Irecv(data, static_cast<int>(size), MPI_BYTE, ranks.member(from), ranks.tag(use),
                    ranks.link.comm, add()),
          "MPI_Irecv");
  }

  /// Starts transfers of any size, in chunks that MPI's int counts can hold.
  void start(const group& ranks, const transfers& bulk);

  /// A place for a request that the caller starts.
  MPI_Request* add() { return &pending_.emplace_back(MPI_REQUEST_NULL); }

  bool test(const channel& link, bool may_wait = true) {
    for (; first_unfinished_ < pending_.size(); ++first_unfinished_) {
      if (!finished(link, pending_[first_unfinished_], MPI_STATUS_IGNORE, may_wait)) return false;
    }
    pending_.clear();
    first_unfinished_ = 0;
    return true;
  }

  task wait(channel& link) {
    return until(link, [this, &link] { return test(link); });
  }

 private:
  boost::container::small_vector<MPI_Request, 16> pending_;
  std::size_t first_unfinished_ = 0;
};

}  // namespace herald::detail
