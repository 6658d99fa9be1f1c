#pragma once

#include <cstdint>
#include <initializer_list>

namespace herald::harness {

/// SplitMix64. Unlike the standard distributions, it gives the same numbers with every compiler, so that a
/// seed names the same case everywhere.
class random_stream {
 public:
  random_stream(std::initializer_list<std::uint64_t> keys) {
    for (const std::uint64_t key : keys) state_ = next() ^ key;
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  template <class Integer>
  Integer below(Integer bound) {
    return static_cast<Integer>(next() % static_cast<std::uint64_t>(bound));
  }

  bool one_in(int odds) { return below(odds) == 0; }

  /// In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  std::uint64_t state_ = 0;
};

/// Keeps the streams of different uses apart.
enum purpose : std::uint64_t { for_receivers, for_lengths, for_contents, for_delays, for_interleaving };

}  // namespace herald::harness
