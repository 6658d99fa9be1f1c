#pragma once

#include "mpi/requests.hpp"

#include <chrono>
#include <cstdint>

namespace herald::detail {

/// Finds ranks that wait for each other in vain. No agreement can, since those ranks never meet.
///
/// The ranks form a ring. One that has waited long tells the next what call it is in, and one that has
/// finished with the communicator tells the next how many calls it made. If the ranks are in different calls,
/// some rank differs from the one before it, and tells all. A call that does not stall pays nothing.
class monitor {
 public:
  explicit monitor(private_comm& comm) : all_{comm, 0} {}

  void begin_call() {
    ++calls_;
    phase_ = phase::fresh;
  }

  /// Drives all of MPI, which a probe does not do on every network.
  void read_notes();

  /// While a call waits. True if some rank is in a call with another `identity`. Ends the job if a rank has
  /// left without making this call.
  bool finds_mismatch(const char* operation, std::uint64_t identity, bool only_listen);

  /// After this rank's last call. True once no note can come any more, which could else reach a later
  /// communicator. It never waits.
  bool close();

  /// The same before any call, on all ranks.
  void stop() { closed_ = true; }

 private:
  enum class kind : std::uint64_t { none, waiting, mismatch, closed };
  struct note {
    kind what = kind::none;
    std::uint64_t call = 0;
    std::uint64_t identity = 0;
  };
  enum class phase { fresh, timing, told };

  int predecessor() const { return all_.shifted(-1); }
  void isend(const note& told, int to, send_mode mode);
  void tell_next_if_late(std::uint64_t identity);

  const group all_;
  std::uint64_t calls_ = 0;
  phase phase_ = phase::fresh;
  std::chrono::steady_clock::time_point since_;
  bool closed_ = false;

  MPI_Request receive_ = MPI_REQUEST_NULL;
  note incoming_;
  note predecessors_;  // The latest.
  note mismatch_;
  note waiting_;
  note closing_;
  requests sends_;
};

}  // namespace herald::detail
