#pragma once

#include "mpi/group.hpp"

#include <algorithm>
#include <vector>

namespace herald::detail {

enum class send_mode { standard, synchronous };

/// MPI requests in flight. Their buffers must stay until they have finished.
class requests {
 public:
  /// At most INT_MAX bytes, as with `irecv`.
  void isend(const group& ranks, int to, tag use, const void* data, std::size_t size,
             send_mode mode = send_mode::standard) {
    const auto start = mode == send_mode::standard ? MPI_Isend : MPI_Issend;
    const int peer = ranks.member(to);
    check(
        start(data, static_cast<int>(size), MPI_BYTE, peer, ranks.tag_for(use), ranks.comm.handle, add(peer)),
        "MPI_Isend");
    ++ranks.comm.sent->mpi_messages;
    ranks.comm.sent->mpi_bytes += size;
  }

  void irecv(const group& ranks, int from, tag use, void* data, std::size_t size) {
    irecv_from_rank(ranks, ranks.member(from), use, data, size);
  }

  /// The same, from a rank of the communicator or from MPI_ANY_SOURCE.
  void irecv_from_rank(const group& ranks, int source, tag use, void* data, std::size_t size) {
    check(MPI_Irecv(data, static_cast<int>(size), MPI_BYTE, source, ranks.tag_for(use), ranks.comm.handle,
                    add(source)),
          "MPI_Irecv");
  }

  /// A place for a request that the caller starts.
  MPI_Request* add(int peer = MPI_ANY_SOURCE) {
    peers_.push_back(peer);
    return &handles_.emplace_back(MPI_REQUEST_NULL);
  }

  bool empty() const { return handles_.empty(); }

  /// For a task that has other things to watch. MPI_Test, unlike MPI_Testall, looks again after making
  /// progress; but the simulator charges for every call.
  bool test_all(const private_comm& comm) {
    if (!simulated || empty()) return finished(comm);
    int done = 0;
    check(MPI_Testall(static_cast<int>(handles_.size()), handles_.data(), &done, MPI_STATUSES_IGNORE),
          "MPI_Testall");
    return conclude(comm, done != 0);
  }

  /// For a task that has not. The simulator charges for every poll, so there a blocking call waits instead.
  /// `statuses` is null, or has room for all.
  bool finished(const private_comm& comm, MPI_Status* statuses = nullptr) {
    for (; first_unfinished_ < handles_.size(); ++first_unfinished_) {
      MPI_Status* const status = statuses != nullptr ? statuses + first_unfinished_ : MPI_STATUS_IGNORE;
      int done = 1;
      if (simulated && comm.blocking) {
        check(MPI_Wait(&handles_[first_unfinished_], status), "MPI_Wait");
      } else {
        check(MPI_Test(&handles_[first_unfinished_], &done, status), "MPI_Test");
      }
      if (done == 0) return conclude(comm, false);
    }
    return conclude(comm, true);
  }

  task wait_all(private_comm& comm) {
    return until(comm, [this, &comm] { return finished(comm); });
  }

 private:
  bool conclude(const private_comm& comm, bool done) {
    if (done) {
      handles_.clear();
      peers_.clear();
      first_unfinished_ = 0;
    } else if (comm.missing != nullptr) [[unlikely]] {
      list_missing(*comm.missing);
    }
    return done;
  }

  void list_missing(std::vector<int>& missing) const;

  std::vector<MPI_Request> handles_;
  std::vector<int> peers_;
  std::size_t first_unfinished_ = 0;
};

/// Calls `start(data, size)` for consecutive chunks, which MPI's int counts can hold.
template <class Byte, class Start>
void for_each_chunk(Byte* data, std::size_t size, std::size_t chunk_bytes, Start start) {
  for (std::size_t at = 0; at < size; at += chunk_bytes) start(data + at, std::min(chunk_bytes, size - at));
}

/// A message that is waiting to be received.
struct probed_message {
  int source = MPI_PROC_NULL;  ///< A rank of the communicator.
  std::size_t size = 0;

  explicit operator bool() const { return source != MPI_PROC_NULL; }
};

probed_message iprobe(const group& ranks, int source, tag use);

}  // namespace herald::detail
