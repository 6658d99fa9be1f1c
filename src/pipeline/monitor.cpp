#include "pipeline/monitor.hpp"

#include "base/fail.hpp"

#include <string>

namespace herald::detail {

void monitor::read_notes() {
  if (closed_) {  // A callback of MPI_Finalize is making calls, and no receive may be left behind.
    iprobe(all_, MPI_ANY_SOURCE, tag::monitor);
    return;
  }
  for (;;) {
    if (receive_ == MPI_REQUEST_NULL) {
      check(MPI_Irecv(&incoming_, sizeof incoming_, MPI_BYTE, MPI_ANY_SOURCE, all_.tag_for(tag::monitor),
                      all_.comm.handle, &receive_),
            "MPI_Irecv");
    }
    int arrived = 0;
    check(MPI_Test(&receive_, &arrived, MPI_STATUS_IGNORE), "MPI_Test");
    if (arrived == 0) return;
    (incoming_.what == kind::mismatch ? mismatch_ : predecessors_) = incoming_;
  }
}

void monitor::isend(const note& told, int to, send_mode mode) {
  const auto start = mode == send_mode::standard ? MPI_Isend : MPI_Issend;
  check(start(&told, sizeof told, MPI_BYTE, to, all_.tag_for(tag::monitor), all_.comm.handle, sends_.add()),
        "MPI_Isend");
}

bool monitor::finds_mismatch(const char* operation, std::uint64_t identity, bool only_listen) {
  read_notes();
  if (closed_ || all_.size == 1) return false;
  if (mismatch_.what != kind::none &&
      mismatch_.call < calls_)  // Only a trusted superset lets a rank run ahead.
    fail(operation, "other ranks met in different calls, and this one has already gone past that call");
  if (mismatch_.what != kind::none)
    return mismatch_.call == calls_;  // An earlier call may have to finish first.
  if (predecessors_.what == kind::closed && predecessors_.call < calls_) {
    fail(operation, "rank " + std::to_string(predecessor()) +
                        " has freed the communicator or finalized MPI without making this call");
  }
  if (only_listen) return false;
  if (predecessors_.what != kind::waiting || predecessors_.call != calls_ ||
      predecessors_.identity == identity) {
    tell_next_if_late(identity);
    return false;
  }
  mismatch_ = {kind::mismatch, calls_};
  for (int rank = 0; rank < all_.size; ++rank) {
    if (rank != all_.rank) isend(mismatch_, rank, send_mode::standard);
  }
  return true;
}

// Synchronously, so that notes cannot pile up at a rank that never waits.
void monitor::tell_next_if_late(std::uint64_t identity) {
  constexpr std::chrono::milliseconds late{250};
  if (phase_ == phase::told) return;
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(phase_, phase::timing) == phase::fresh) since_ = now;
  if (now - since_ < late || !sends_.test_all(all_.comm)) return;
  waiting_ = {kind::waiting, calls_, identity};
  isend(waiting_, all_.shifted(1), send_mode::synchronous);
  phase_ = phase::told;
}

bool monitor::close() {
  if (closed_ || simulated) return true;
  if (all_.size > 1) {
    if (closing_.what == kind::none) {
      closing_ = {kind::closed, calls_};
      isend(closing_, all_.shifted(1), send_mode::standard);
    }
    read_notes();
    if (mismatch_.what != kind::none)
      fail("other ranks are in calls that differ, and this one has left the communicator");
    if (predecessors_.what != kind::closed) return false;
    if (predecessors_.call != calls_) {
      fail("rank " + std::to_string(predecessors_.call < calls_ ? predecessor() : all_.rank) +
           " has freed a communicator or finalized MPI without making a call that others made");
    }
    if (!sends_.test_all(all_.comm)) return false;
  }
  if (receive_ != MPI_REQUEST_NULL) {
    check(MPI_Cancel(&receive_), "MPI_Cancel");
    check(MPI_Wait(&receive_, MPI_STATUS_IGNORE), "MPI_Wait");
  }
  return closed_ = true;
}

}  // namespace herald::detail
