// Measures what the simulator charges for shared memory (src/base/simulation.hpp), with two threads on two
// cores.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t slot_bytes = 256;
constexpr std::size_t slots = 32;
constexpr std::size_t copied_bytes = 16 << 10;

struct alignas(4096) step_buffer {
  alignas(slot_bytes) std::atomic<int> step;
  alignas(slot_bytes) std::array<unsigned char, copied_bytes> data;
};

// The median nanoseconds of a step in which both threads write their own buffer, and then read the other's.
template <class Write, class Read>
double time_steps(Write write, Read read) {
  constexpr int batches = 101;
  constexpr int steps = 2000;
  std::vector<step_buffer> buffers(4);
  std::vector<double> times;
  const auto play = [&](int self) {
    std::vector<unsigned char> own(copied_bytes, 1);
    for (int batch = 0; batch < batches; ++batch) {
      const auto start = std::chrono::steady_clock::now();
      for (int step = batch * steps + 1; step <= (batch + 1) * steps; ++step) {
        step_buffer& mine = buffers[step % 2 * 2 + self];
        const step_buffer& theirs = buffers[step % 2 * 2 + 1 - self];
        write(mine.data.data(), own.data());
        mine.step.store(step, std::memory_order_release);
        while (theirs.step.load(std::memory_order_acquire) != step) {
        }
        read(own.data(), theirs.data.data());
      }
      const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
      if (self == 0) times.push_back(took.count() / steps);
    }
  };
  const std::jthread other{play, 1};
  play(0);
  std::ranges::sort(times);
  return times[batches / 2];
}

}  // namespace

int main() {
  const auto nothing = [](unsigned char*, const unsigned char*) {};
  const auto each_slot = [](unsigned char* to, const unsigned char* from) {
    for (std::size_t slot = 0; slot < slots; ++slot) to[slot * slot_bytes] = from[slot * slot_bytes];
  };
  const auto copy = [](unsigned char* to, const unsigned char* from) { std::memcpy(to, from, copied_bytes); };
  const double step = time_steps(nothing, nothing);
  fmt::print("a step: {:.0f} ns\n", step);
  fmt::print("a slot, written and read: {:.1f} ns\n", (time_steps(each_slot, each_slot) - step) / slots);
  fmt::print("a byte copied: {:.3f} ns\n", (time_steps(copy, copy) - step) / (2 * copied_bytes));
}
