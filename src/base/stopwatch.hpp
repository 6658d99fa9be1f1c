#pragma once

#include <cstdint>

namespace herald::detail {

/// Adds up intervals. Two readings of the system clock would cost half as much as a whole call on one
/// node, so it counts the processor's ticks and converts them when asked.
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

  double seconds() const;
  void reset() { total_ = 0; }

 private:
  static std::uint64_t nanoseconds();
  static std::uint64_t ticks() {
#if defined(__x86_64__) && !defined(HERALD_SIMULATED)
    return __builtin_ia32_rdtsc();
#else
    return nanoseconds();
#endif
  }

  std::uint64_t total_ = 0;
  std::uint64_t first_nanosecond_ = nanoseconds();
  std::uint64_t first_tick_ = ticks();
};

}  // namespace herald::detail
