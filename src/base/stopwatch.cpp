#include "base/stopwatch.hpp"

#include <chrono>

namespace herald::detail {

std::uint64_t stopwatch::nanoseconds() {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

double stopwatch::seconds() const {
  if (total_ == 0) return 0;
  const double share = static_cast<double>(total_) / static_cast<double>(ticks() - first_tick_);
  return share * static_cast<double>(nanoseconds() - first_nanosecond_) * 1e-9;
}

}  // namespace herald::detail
