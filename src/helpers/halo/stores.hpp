#pragma once

// Two ways to write a message that another core will read.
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
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace herald::detail {

enum class store_kind { cached, non_temporal };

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

/// The same for a long run.
inline void copy_run_non_temporal(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t wide = sizeof(__m128i);
  if (reinterpret_cast<std::uintptr_t>(to) % 4 != 0) return copy_bytes(to, from, bytes);
  std::size_t at = std::min(-reinterpret_cast<std::uintptr_t>(to) % wide, bytes);
  copy_non_temporal(to, from, at);
#pragma GCC unroll 4
  for (; at + wide <= bytes; at += wide) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
  copy_non_temporal(to + at, from + at, bytes - at);
}

/// A release store does not order non-temporal ones.
inline void fence_non_temporal() { _mm_sfence(); }
#else
inline constexpr bool has_non_temporal_stores = false;
inline void copy_non_temporal(std::byte* to, const std::byte* from, std::size_t bytes) {
  copy_bytes(to, from, bytes);
}
inline constexpr auto copy_run_non_temporal = copy_non_temporal;
inline void fence_non_temporal() {}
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

/// Chooses the stores for the messages to one neighbour.
class store_chooser {
 public:
  /// Fills a slot's body by `pack(kind)`, which writes `bytes` there.
  template <class Pack>
  void write(std::byte* body, std::size_t bytes, Pack pack) {
    if (!has_non_temporal_stores || bytes < shortest_non_temporal)
      return write_with(store_kind::cached, body, bytes, pack);

    // Only messages of one length compare, so a trial begins anew if its length does not come again.
    if (++since_trial_ >= period) start_trial(bytes);
    if (timed_ == 2 * samples || bytes != trial_bytes_) return write_with(chosen_, body, bytes, pack);

    const auto kind = static_cast<store_kind>(timed_ % 2);
    const clock::time_point start = clock::now();
    write_with(kind, body, bytes, pack);
    std::atomic_thread_fence(std::memory_order_seq_cst);  // The stores' time counts, not only their issue.
    fastest_[timed_ % 2] = std::min(fastest_[timed_ % 2], clock::now() - start);
    // The reader is slower from memory than from a cache nearby, so the writer must gain clearly.
    if (++timed_ == 2 * samples)
      chosen_ = 4 * fastest_[1] < 3 * fastest_[0] ? store_kind::non_temporal : store_kind::cached;
  }

 private:
  using clock = std::chrono::steady_clock;
  static constexpr std::size_t shortest_non_temporal = 2048;
  static constexpr int samples = 2;
  static constexpr int period = 64;

  template <class Pack>
  static void write_with(store_kind kind, std::byte* body, std::size_t bytes, Pack pack) {
    if (kind == store_kind::cached) prefetch_start<true>(body, bytes);
    pack(kind);
    if (kind == store_kind::non_temporal) fence_non_temporal();
  }

  void start_trial(std::size_t bytes) {
    trial_bytes_ = bytes;
    since_trial_ = timed_ = 0;
    fastest_.fill(clock::duration::max());
  }

  store_kind chosen_ = store_kind::cached;
  int since_trial_ = period - 4;  // The first messages pay for page faults.
  int timed_ = 2 * samples;
  std::size_t trial_bytes_ = 0;
  std::array<clock::duration, 2> fastest_{};
};

}  // namespace herald::detail
