#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>

namespace herald::harness {

/// Ends the process with status 1 when its rank stops making progress. Each rank speaks for itself, because
/// MPI cannot be trusted by then; for the same reason the watching thread never calls MPI.
class watchdog {
 public:
  watchdog(int rank, double timeout_seconds);
  watchdog(const watchdog&) = delete;
  watchdog& operator=(const watchdog&) = delete;
  ~watchdog();

  /// `advice` follows rank 0's report.
  void begin(std::string activity, std::string advice = {});

  void enter_round(std::uint64_t round) { move_to(static_cast<std::int64_t>(round)); }
  /// `extra_seconds` lengthen the time-out until the next move.
  void enter_timed_calls(double extra_seconds = 0) { move_to(timed_calls, extra_seconds); }
  void leave_calls() { move_to(no_call); }

 private:
  static constexpr std::int64_t no_call = -1;
  static constexpr std::int64_t timed_calls = -2;

  // Relaxed: the watcher only needs to see a change some time within the time-out. Only this thread writes,
  // so a timed loop pays for no locked instruction.
  void move_to(std::int64_t place, double extra_seconds = 0) {
    place_.store(place, std::memory_order_relaxed);
    extra_seconds_.store(extra_seconds, std::memory_order_relaxed);
    moves_.store(moves_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  void watch();
  std::string report() const;

  int rank_;
  double timeout_seconds_;
  std::atomic<std::int64_t> place_ = no_call;
  std::atomic<double> extra_seconds_ = 0;
  std::atomic<std::uint64_t> moves_ = 0;
  std::mutex mutex_;  // Guards the next three.
  std::string activity_ = "the set-up";
  std::string advice_;
  bool done_ = false;
  std::condition_variable wake_;
  std::thread watcher_;
};

}  // namespace herald::harness
