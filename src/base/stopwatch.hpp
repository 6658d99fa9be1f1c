#pragma once

#include <cstdint>

namespace herald::detail {

/// Adds up intervals. Two readings of the system clock would cost half as much as a whole call on one
/// node, so it counts the processor's ticks, converts them when asked, and only samples the briefest work.
class stopwatch {
 public:
  class [[nodiscard]] lap {
   public:
    explicit lap(stopwatch& watch) : watch_{watch} {}
    lap(const lap&) = delete;
    lap& operator=(const lap&) = delete;
    ~lap() { watch_.total_ += ticks() - start_; }

   private:
    stopwatch& watch_;
    std::uint64_t start_ = ticks();
  };

  /// For work that never waits long. After a run of brief laps, one is measured and stands for several.
  class [[nodiscard]] sampled_lap {
   public:
    explicit sampled_lap(stopwatch& watch) : watch_{watch}, start_{watch.skipping_ == 0 ? ticks() : 0} {}
    sampled_lap(const sampled_lap&) = delete;
    sampled_lap& operator=(const sampled_lap&) = delete;
    ~sampled_lap() { start_ == 0 ? watch_.skip() : watch_.sample(ticks() - start_); }

   private:
    stopwatch& watch_;
    std::uint64_t start_;
  };

  double seconds() const;
  void reset() { total_ = brief_run_ = skipping_ = 0; }

 private:
  void skip() {
    total_ += latest_;
    --skipping_;
  }

  void sample(std::uint64_t length) {
    constexpr std::uint64_t brief = 4000;  // Ticks: a microsecond or two.
    constexpr std::uint64_t long_run = 32;
    constexpr std::uint64_t period = 31;  // A prime, so as not to fall in step with the caller's loop.
    total_ += latest_ = length;
    brief_run_ = length < brief ? brief_run_ + 1 : 0;
    skipping_ = brief_run_ >= long_run ? period - 1 : 0;
  }

  static std::uint64_t nanoseconds();
  static std::uint64_t ticks() {
#if defined(__x86_64__) && !defined(HERALD_SIMULATED)
    return __builtin_ia32_rdtsc();
#else
    return nanoseconds();
#endif
  }

  std::uint64_t total_ = 0;
  std::uint64_t latest_ = 0;
  std::uint64_t brief_run_ = 0;
  std::uint64_t skipping_ = 0;
  std::uint64_t first_nanosecond_ = nanoseconds();
  std::uint64_t first_tick_ = ticks();
};

}  // namespace herald::detail
