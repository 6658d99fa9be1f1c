#pragma once

#include "mpi/requests.hpp"

#include <chrono>
#include <cstdint>
#include <optional>

namespace herald::detail {

/// Finds ranks that make one call through notifiers with different algorithms. No verdict can, since the
/// algorithms never meet; the ranks just wait. So a rank that has waited long tells the next what it runs,
/// and one that finds a difference raises an alarm on all. A call that does not stall pays nothing.
class stall_watch {
 public:
  explicit stall_watch(const group& all) : all_{all} {}

  /// On all ranks alike, once a communicator has notifiers that differ.
  void arm() { armed_ = true; }

  void begin_call() {
    ++call_;
    phase_ = phase::fresh;
  }

  /// The ranks have met, so this call needs no alarm from here.
  void stand_down() { phase_ = phase::met; }

  /// Drives MPI's progress too. True if some rank has raised the alarm about this call.
  bool alarmed(std::uint64_t identity);

  /// Collective: takes the notes still on their way, which could else reach a later communicator.
  void settle();

 private:
  struct note {
    std::uint64_t call = 0;
    std::uint64_t identity = 0;
    std::uint64_t is_alarm = 0;
  };
  enum class phase { fresh, timing, told, met };

  void read_notes();
  note receive_note(int source);
  void tell_next_if_late(std::uint64_t identity);

  const group& all_;
  bool armed_ = false;
  std::uint64_t call_ = 0;
  phase phase_ = phase::fresh;
  std::chrono::steady_clock::time_point since_;
  note told_;
  note heard_;
  note alarm_;
  std::uint64_t notes_sent_ = 0;
  std::uint64_t notes_read_ = 0;
  requests sending_;
};

}  // namespace herald::detail
