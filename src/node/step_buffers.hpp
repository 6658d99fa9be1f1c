#pragma once

// How a node's ranks talk through shared memory, in steps that all of them take.
//
// In a step each rank writes to its own buffer, releases the step's number, acquires everyone else's, and
// reads what is addressed to it. Having seen all numbers is a barrier, and brings all agreements.
//
// Each rank has two buffers and alternates between them. That is safe: it reuses a buffer two steps later,
// having seen everyone's number for the step between, which they released after their reading. With four
// buffers, a rank that gets nothing in a step may also go on to the next without waiting.

#include "base/agreement.hpp"
#include "base/backoff.hpp"
#include "base/bytes.hpp"
#include "base/simulation.hpp"
#include "node/futex.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <vector>

namespace herald::detail {

class step_buffers {
 public:
  /// A buffer is a slot for the header and a few small parts, and an overflow area for more. The slots stand
  /// together, so that a step with little data touches few pages.
  static constexpr std::size_t slot_bytes = 256;

  /// A part's index in one word, so that a buffer's entries ascend by reader.
  class entry {
   public:
    entry(int reader, std::size_t offset, std::size_t size, bool marked)
        : word_{std::uint64_t(reader) << 48 | offset << 24 | size << 1 | (marked ? 1 : 0)} {}
    int reader() const { return static_cast<int>(word_ >> 48); }
    std::size_t offset() const { return word_ >> 24 & 0xffffff; }
    std::size_t size() const { return word_ >> 1 & 0x7fffff; }
    bool marked() const { return (word_ & 1) != 0; }

   private:
    std::uint64_t word_;
  };

  static constexpr std::size_t slots_bytes(int ranks, unsigned depth) {
    return round_up(slots_start(ranks) + depth * slot_bytes * ranks, page_bytes);
  }

  /// `memory` is zeroed, starts on a page, and has room for the slots. `depth` is 2 or 4 buffers a rank.
  step_buffers(std::byte* memory, int rank, int size, unsigned depth)
      : memory_{memory}, rank_{rank}, size_{size}, depth_mask_{depth - 1} {}

  /// On all ranks, between the same two steps. Each buffer gets `bytes` of the areas.
  void use_overflow(std::byte* areas, std::size_t bytes) {
    overflow_ = areas;
    overflow_bytes_ = bytes;
  }

  int rank() const { return rank_; }
  int size() const { return size_; }
  unsigned depth() const { return depth_mask_ + 1; }

  /// The room that a part takes. A long one starts on a cache line, which speeds its copy.
  static constexpr std::size_t room_for(std::size_t size) {
    return size < slot_bytes ? round_up(size, 8) : round_up(size, cache_line) + cache_line;
  }
  std::size_t room_beside(std::size_t entries) const { return overflow_bytes_ - entries * sizeof(entry); }

  /// Begins a step with `count` entries, whose parts take `room` in all.
  void begin(std::size_t count, std::size_t room) {
    ++step_;
    slots_ = slots_of(step_);
    const std::size_t index_bytes = count * sizeof(entry);
    overflows_ = index_bytes + room > slot_room;
    // A slot of several lines is drafted, and written in one go. A reader that polls between two writes would
    // take the first line away.
    const std::size_t in_slot = index_overflows(count) ? 0 : overflows_ ? index_bytes : index_bytes + room;
    drafted_ = sizeof(header) + in_slot > cache_line ? in_slot : 0;
    std::byte* const slot_body = drafted_ != 0 ? &draft_[sizeof(header)] : body_of(rank_, false);
    body_ = overflows_ ? body_of(rank_, true) : slot_body;
    index_ = reinterpret_cast<entry*>(index_overflows(count) ? body_ : slot_body);
    used_ = overflows_ == index_overflows(count) ? index_bytes : 0;
    count_ = 0;
    readers_ = 0;
  }

  /// Room for one part, to be filled before `publish`.
  std::byte* reserve(std::size_t size) {
    if (size >= slot_bytes) used_ = round_up(used_, cache_line);
    return body_ + std::exchange(used_, used_ + round_up(size, 8));
  }

  /// Readers ascend, and are other ranks. Several may get the same part. The mark is the caller's to use.
  void address(int reader, const std::byte* part, std::size_t size, bool marked = false) {
    index_[count_++] = {reader, static_cast<std::size_t>(part - body_), size, marked};
    readers_ |= bit_of(reader);
  }

  /// `unfinished` tells the node that this rank has more than this step could take.
  void publish(const agreement& own, bool unfinished) {
    charge_simulated_time({.steps = 1, .bytes_copied = used_});
    if (drafted_ != 0) copy_draft();
    header& head = header_of(rank_);
    head.count = static_cast<std::uint16_t>(count_);
    head.overflows = overflows_;
    head.unfinished = unfinished_ = unfinished;
    head.own = own;
    head.readers = readers_;
    // Release: publishes the buffer, and says that this rank has finished reading the step before.
    std::atomic_ref{head.step}.store(step_, std::memory_order_release);
    first_missing_ = 0;
  }

  /// Whether all have published. It gives up after so many `polls` in vain.
  bool all_published(int polls = 1) {
    // The rest of the only other slot can travel with its number.
    const bool fetches_ahead = size_ == 2 && drafted_ != 0;
    const std::uint32_t step = step_;
    for (int other = first_missing_; other < size_; ++other) {
      if (other == rank_) continue;
      header& head = header_of(other);
      for (;;) {
        if (fetches_ahead) prefetch_rest_of_slot(head);
        if (step_of(head) == step) break;
        if (--polls > 0) continue;
        first_missing_ = other;
        return false;
      }
    }
    return true;
  }

  bool is_missing(int other) const { return other != rank_ && step_of(header_of(other)) != step_; }

  /// Spinning is quickest, unless it keeps a missing rank off this very core.
  waiting_for reason_to_wait() const {
    // Relaxed: the cores are only hints.
    const int here = sched_getcpu() + 1;
    if (core_of(rank_).load(std::memory_order_relaxed) != here)
      core_of(rank_).store(here, std::memory_order_relaxed);
    for (int other = first_missing_; other < size_; ++other) {
      const int there = core_of(other).load(std::memory_order_relaxed);
      if ((there == here || there == 0) && is_missing(other)) return waiting_for::this_core;
    }
    return waiting_for::other_core;
  }

  /// Sleeps until all have published, or less. False if that takes more than a few milliseconds.
  bool sleep() {
    return step_futex().sleep_unless([this] { return all_published(); });
  }

  /// After every `publish`, on a node whose ranks may sleep.
  void wake_sleepers() {
    // Again, to take its place in the futex's total order.
    std::atomic_ref{header_of(rank_).step}.store(step_);
    step_futex().wake_if([this] { return all_published(); });
  }

  /// Once `all_published`: merges the agreements, calls `take(sender, part, marked)` for each part that is
  /// addressed to this rank, by ascending sender, and says whether any rank is unfinished. Parts last until
  /// the next `publish`.
  template <class Take>
  bool read(agreement& agreed, Take take) const {
    claim_next_buffer();
    if (size_ > 2) prefetch_indices();
    agreement all = agreed;
    bool unfinished = unfinished_;
    std::size_t bytes = 0;
    for (int sender = 0; sender < size_; ++sender) {
      if (sender == rank_) continue;
      const header& head = header_of(sender);
      all.merge(head.own);
      unfinished |= head.unfinished;
      if ((head.readers & bit_of(rank_)) == 0) continue;

      const std::span index{reinterpret_cast<const entry*>(body_of(sender, index_overflows(head.count))),
                            head.count};
      const auto found = std::ranges::lower_bound(index, rank_, {}, &entry::reader);
      if (found == index.end() || found->reader() != rank_) continue;
      const std::span<const std::byte> part{body_of(sender, head.overflows) + found->offset(), found->size()};
      if (head.overflows) prefetch<reading>(part.data(), std::min(part.size(), page_bytes / 2));
      bytes += part.size();
      take(sender, part, found->marked());
    }
    agreed = all;
    charge_simulated_time({.slots_read = std::size_t(size_) - 1, .bytes_copied = bytes});
    return unfinished;
  }

 private:
  // With one entry and 32 bytes of data, it fills one cache line.
  struct header {
    std::uint32_t step;
    std::uint16_t count;
    bool overflows;
    bool unfinished;
    agreement own;
    std::uint64_t readers;  // Spares most ranks the search of a buffer that has nothing for them.
  };

  static constexpr std::size_t slot_room = slot_bytes - sizeof(header);

  // The index stays beside the header if it can, which saves a reader one cache miss in a row.
  static constexpr bool index_overflows(std::size_t count) { return count * sizeof(entry) > slot_room; }
  static constexpr std::uint64_t bit_of(int reader) { return std::uint64_t{1} << (reader & 63); }
  static constexpr std::size_t slots_start(int ranks) {
    return round_up(2 * sizeof(futex) + ranks * sizeof(int), slot_bytes);
  }

  std::byte* overflow_of(std::uint32_t step, int owner) const {
    return overflow_ + ((step & depth_mask_) * std::size_t(size_) + owner) * overflow_bytes_;
  }
  std::byte* slots_of(std::uint32_t step) const {
    return memory_ + slots_start(size_) + (step & depth_mask_) * slot_bytes * size_;
  }
  header& header_of(int owner) const { return *reinterpret_cast<header*>(slots_ + owner * slot_bytes); }
  std::byte* body_of(int owner, bool overflows) const {
    return overflows ? overflow_of(step_, owner) : reinterpret_cast<std::byte*>(&header_of(owner) + 1);
  }

  // Two, so that the end of one step does not wake the ranks that have gone on to the next.
  futex& step_futex() const { return reinterpret_cast<futex*>(memory_)[step_ % 2]; }

  // One more than the core on which a rank last waited; 0 if it never has.
  std::atomic_ref<int> core_of(int owner) const {
    return std::atomic_ref{reinterpret_cast<int*>(memory_ + 2 * sizeof(futex))[owner]};
  }

  enum intent { reading, writing };

  template <intent Intent>
  static void prefetch(const std::byte* first, std::size_t bytes) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < bytes; at += cache_line) __builtin_prefetch(first + at, Intent);
  }

  void copy_draft() const {
    std::byte* const slot = slots_ + rank_ * slot_bytes;
    for (std::size_t at = cache_line; at < sizeof(header) + drafted_; at += cache_line)
      std::memcpy(slot + at, &draft_[at], cache_line);
    std::memcpy(slot + sizeof(header), &draft_[sizeof(header)], cache_line - sizeof(header));
  }

  // Everyone has finished with it. Taking back now the lines that it will probably need overlaps their
  // transfer with the caller's work.
  void claim_next_buffer() const {
    if (overflows_) {
      prefetch<writing>(overflow_of(step_ + 1, rank_), std::min(used_, page_bytes));
    } else {
      prefetch<writing>(slots_of(step_ + 1) + rank_ * slot_bytes, sizeof(header) + drafted_);
    }
  }

  static void prefetch_rest_of_slot(const header& head) {
    prefetch<reading>(reinterpret_cast<const std::byte*>(&head) + cache_line, slot_bytes - cache_line);
  }

  // For all senders at once, as `read` would miss the cache for each in turn.
  void prefetch_indices() const {
    for (int sender = 0; sender < size_; ++sender) {
      if (sender == rank_) continue;
      const header& head = header_of(sender);
      if ((head.readers & bit_of(rank_)) == 0) continue;
      if (index_overflows(head.count)) {
        prefetch<reading>(body_of(sender, true), std::min(head.count * sizeof(entry), 16 * cache_line));
      } else if (!head.overflows || sizeof(header) + head.count * sizeof(entry) > cache_line) {
        prefetch_rest_of_slot(head);
      }
    }
  }

  // The load acquires `publish`, so that the buffer can be read and an older one overwritten. It is
  // sequentially consistent for the futex. A rank stays off its own slot once published: reading it would
  // pull the cache line back from a reader.
  static std::uint32_t step_of(header& head) { return std::atomic_ref{head.step}.load(); }

  std::byte* memory_;
  std::byte* overflow_ = nullptr;
  std::size_t overflow_bytes_ = 0;
  int rank_;
  int size_;
  std::uint32_t depth_mask_;
  std::uint32_t step_ = 0;  // May wrap: only equality is tested.
  int first_missing_ = 0;

  alignas(cache_line) std::array<std::byte, slot_bytes> draft_{};  // Of this rank's slot.
  std::size_t drafted_ = 0;
  std::byte* slots_ = nullptr;
  entry* index_ = nullptr;
  std::byte* body_ = nullptr;
  std::size_t used_ = 0;
  std::size_t count_ = 0;
  std::uint64_t readers_ = 0;
  bool overflows_ = false;
  bool unfinished_ = false;
};

}  // namespace herald::detail
