#pragma once

// Two ways to write data that another core will read.
//
// Between cores that share a cache, ordinary stores are the faster. Between chiplets or sockets, each line
// must first be won back from its last reader and then be fetched by the next, and it is twice as fast to go
// through memory with non-temporal stores. The system may move a rank at any time, so the writer times both.

#include "base/bytes.hpp"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace herald::detail {

enum class store_kind : std::uint8_t { cached, non_temporal };

#if defined(__x86_64__)
inline constexpr bool has_non_temporal_stores = true;

/// `bytes` is a multiple of 4.
[[gnu::always_inline]] inline void copy_non_temporal(std::byte* to, const std::byte* from,
                                                     std::size_t bytes) {
  std::size_t at = 0;
#pragma GCC unroll 4
  for (long long word = 0; at + sizeof word <= bytes; at += sizeof word) {
    std::memcpy(&word, from + at, sizeof word);
    _mm_stream_si64(reinterpret_cast<long long*>(to + at), word);
  }
  if (int word = 0; at != bytes) {
    std::memcpy(&word, from + at, sizeof word);
    _mm_stream_si32(reinterpret_cast<int*>(to + at), word);
  }
}

/// The same for a long run of any length.
inline void copy_run_non_temporal(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t at = std::min(-reinterpret_cast<std::uintptr_t>(to) % cache_line, bytes);
  copy_bytes(to, from, at);
  for (; at + cache_line <= bytes; at += cache_line) {
#pragma GCC unroll 4
    for (std::size_t part = 0; part < cache_line; part += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at + part),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at + part)));
    }
  }
  copy_bytes(to + at, from + at, bytes - at);
}

/// A release store does not order non-temporal ones.
inline void fence_non_temporal() { _mm_sfence(); }
inline void finish_stores() { _mm_mfence(); }
#else
inline constexpr bool has_non_temporal_stores = false;
inline void copy_non_temporal(std::byte* to, const std::byte* from, std::size_t bytes) {
  copy_bytes(to, from, bytes);
}
inline constexpr auto copy_run_non_temporal = copy_non_temporal;
inline void fence_non_temporal() {}
inline void finish_stores() {}
#endif

inline std::size_t rest_of_line(const std::byte* from) {
  return cache_line - reinterpret_cast<std::uintptr_t>(from) % cache_line;
}

/// Asks for the first lines of a message at once, where a loop would miss them one after another. The very
/// first holds the flag, and the processor's own prefetching takes over after the last.
template <bool for_writing>
void prefetch_start(const std::byte* body, std::size_t bytes) {
  for (std::size_t at = rest_of_line(body); at < std::min(bytes, page_bytes); at += cache_line) {
    __builtin_prefetch(body + at, for_writing);
  }
}

/// Chooses the stores for what goes to one place in shared memory. Lengths of each magnitude have their own
/// trials, since what fits a cache counts too.
class store_chooser {
 public:
  /// Calls `pack(kind)`, which writes `bytes`.
  template <class Pack>
  void write(std::size_t bytes, Pack pack) {
    if (!has_non_temporal_stores || bytes < shortest_non_temporal) return pack(store_kind::cached);
    trial& now =
        trials_[std::min<std::size_t>(std::bit_width(bytes / shortest_non_temporal), trials_.size()) - 1];
    const int sample = now.writes++;
    if (sample >= 2 * samples) return write_with(now.chosen, pack);

    const clock::time_point start = clock::now();
    write_with(static_cast<store_kind>(sample % 2), pack);
    finish_stores();  // The stores' time counts, not only their issue.
    const float time = std::chrono::duration<float>(clock::now() - start).count() / static_cast<float>(bytes);
    float& fastest = now.fastest[sample % 2];
    fastest = sample < 2 ? time : std::min(fastest, time);
    // The reader is slower from memory than from a cache nearby, so the writer must gain clearly.
    if (sample + 1 == 2 * samples)
      now.chosen = 4 * now.fastest[1] < 3 * now.fastest[0] ? store_kind::non_temporal : store_kind::cached;
  }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
    if (bytes >= shortest_non_temporal) return copy_long(to, from, bytes);
    // g++ would turn a memcpy of bounded length into a string instruction, which is slow to start.
    if (bytes != 0) std::memmove(to, from, bytes);
  }

 private:
  using clock = std::chrono::steady_clock;
  static constexpr std::size_t shortest_non_temporal = 2048;
  static constexpr int samples = 2;

  struct trial {
    // A trial begins each time that this wraps, and so not with the first writes, which pay for page faults.
    std::uint8_t writes = 252;
    store_kind chosen = store_kind::cached;
    std::array<float, 2> fastest{};  // Seconds a byte, for each kind.
  };

  template <class Pack>
  static void write_with(store_kind kind, Pack pack) {
    pack(kind);
    if (kind == store_kind::non_temporal) fence_non_temporal();
  }

  [[gnu::noinline]] void copy_long(std::byte* to, const std::byte* from, std::size_t bytes) {
    write(bytes, [=](store_kind kind) {
      kind == store_kind::cached ? copy_bytes(to, from, bytes) : copy_run_non_temporal(to, from, bytes);
    });
  }

  std::array<trial, 14> trials_;
};

}  // namespace herald::detail
