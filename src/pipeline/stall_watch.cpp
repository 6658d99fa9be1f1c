#include "pipeline/stall_watch.hpp"

namespace herald::detail {

bool stall_watch::alarmed(std::uint64_t identity) {
  read_notes();
  if (alarm_.is_alarm != 0) return alarm_.call <= call_;  // An earlier call may still have to finish here.
  if (!armed_ || phase_ == phase::met) return false;
  if (heard_.call != call_ || heard_.identity == identity) {
    tell_next_if_late(identity);
    return false;
  }
  alarm_ = {call_, identity, 1};
  for (int rank = 0; rank < all_.size; ++rank) {
    if (rank != all_.rank) sending_.send(all_, rank, purpose::stall, &alarm_, sizeof alarm_);
  }
  return true;
}

// Ends with a probe that finds nothing, the only kind that drives progress.
void stall_watch::read_notes() {
  for (;;) {
    int found = 0;
    MPI_Status status;
    check(MPI_Iprobe(MPI_ANY_SOURCE, all_.tag(purpose::stall), all_.link.comm, &found, &status),
          "MPI_Iprobe");
    if (found == 0) return;
    const note arrived = receive_note(status.MPI_SOURCE);
    (arrived.is_alarm != 0 ? alarm_ : heard_) = arrived;
  }
}

stall_watch::note stall_watch::receive_note(int source) {
  note arrived;
  check(MPI_Recv(&arrived, sizeof arrived, MPI_BYTE, source, all_.tag(purpose::stall), all_.link.comm,
                 MPI_STATUS_IGNORE),
        "MPI_Recv");
  ++notes_read_;
  return arrived;
}

void stall_watch::tell_next_if_late(std::uint64_t identity) {
  constexpr std::chrono::milliseconds patience{250};
  if (phase_ == phase::told) return;
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(phase_, phase::timing) == phase::fresh) since_ = now;
  if (now - since_ < patience || !sending_.test(all_.link)) return;
  told_ = {call_, identity};
  check(MPI_Isend(&told_, sizeof told_, MPI_BYTE, all_.shifted(1), all_.tag(purpose::stall), all_.link.comm,
                  sending_.add()),
        "MPI_Isend");
  ++notes_sent_;
  phase_ = phase::told;
}

void stall_watch::settle() {
  if (!armed_ || all_.size == 1) return;
  std::uint64_t coming = 0;
  const int tag = all_.tag(purpose::settling);
  check(MPI_Sendrecv(&notes_sent_, 1, MPI_UINT64_T, all_.shifted(1), tag, &coming, 1, MPI_UINT64_T,
                     all_.shifted(-1), tag, all_.link.comm, MPI_STATUS_IGNORE),
        "MPI_Sendrecv");
  while (notes_read_ < coming) receive_note(all_.shifted(-1));
  while (!sending_.test(all_.link)) {
  }
}

}  // namespace herald::detail
