#pragma once

// How a node's ranks talk through shared memory, in steps that all of them take.
//
// In a step each rank pins parcels to its own board, releases the step's number, acquires everyone else's,
// and reads what is pinned for it. Having seen all numbers is the barrier, and brings all verdicts.
// Each rank has two boards and alternates between them. That is safe: it reuses a board two steps later,
// having seen everyone's number for the step between, which they released after their reading.

#include "base/bytes.hpp"
#include "base/parcel.hpp"
#include "base/verdict.hpp"
#include "base/waiter.hpp"
#include "shared/bell.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>

namespace herald::detail {

class boards {
 public:
  /// A board is a slot for the header and a few small parcels, and a shelf for more. The slots stand
  /// together, so that a step with little data touches few pages.
  static constexpr std::size_t slot_bytes = 256;
  static constexpr std::size_t usual_shelf = std::size_t{1} << 20;

  static constexpr std::size_t memory_for(int ranks, std::size_t shelf_bytes = usual_shelf) {
    return shelves_start(ranks) + 2 * shelf_bytes * ranks;
  }

  /// `memory` is zeroed and as long as `memory_for` says. It starts on a page, and so does each shelf.
  boards(std::byte* memory, int rank, int size, std::size_t shelf_bytes = usual_shelf)
      : memory_{memory}, shelf_bytes_{shelf_bytes}, rank_{rank}, size_{size} {}

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// The room that content takes. Long content starts on a cache line, which speeds its copy.
  static constexpr std::size_t room_for(std::size_t content) {
    return content < slot_bytes ? round_up(content, 8) : round_up(content, line) + line;
  }
  std::size_t content_room(std::size_t parcels) const { return shelf_bytes_ - parcels * sizeof(record); }

  /// Begins a step with `count` parcels, whose contents take `room` in all.
  void begin(std::size_t count, std::size_t room) {
    ++step_;
    slots_ = slots_of(step_);
    shelved_ = count * sizeof(record) + room > slot_room;
    used_ = shelved_ == has_shelved_labels(count) ? count * sizeof(record) : 0;
    // A slot of several lines is drafted, and written in one go. A reader that polls between two writes would
    // take the first line away.
    const std::size_t in_slot =
        has_shelved_labels(count) ? 0 : count * sizeof(record) + (shelved_ ? 0 : room);
    drafted_ = sizeof(header) + in_slot > line ? in_slot : 0;
    std::byte* const slot_body = drafted_ != 0 ? draft_.data() + sizeof(header) : body_of(rank_, false);
    labels_ = reinterpret_cast<record*>(has_shelved_labels(count) ? body_of(rank_, true) : slot_body);
    body_ = shelved_ ? body_of(rank_, true) : slot_body;
    pinned_ = 0;
    readers_ = 0;
  }

  /// Room for one content, to be filled before `publish`.
  std::byte* reserve(std::size_t size) {
    if (size >= slot_bytes) used_ = round_up(used_, line);
    return body_ + std::exchange(used_, used_ + round_up(size, 8));
  }

  /// Parcels are pinned by ascending reader. Several may have the same content.
  void pin(int reader, const record& label, const std::byte* content) {
    record& pinned = labels_[pinned_++];
    pinned = label;
    pinned.from = content != nullptr ? static_cast<int>(content - body_) : 0;  // The board tells the sender.
    pinned.via = reader;
    readers_ |= bit_of(reader);
  }

  /// `unfinished` tells the node that this rank has more than this step could take.
  void publish(const verdict& own, bool unfinished) {
    if (drafted_ != 0) copy_draft();
    header& head = header_of(rank_);
    head.count = static_cast<std::uint16_t>(pinned_);
    head.shelved = shelved_;
    head.unfinished = unfinished_ = unfinished;
    head.own = own;
    head.readers = readers_;
    // Release: publishes the board, and says that this rank has finished reading the step before.
    std::atomic_ref{head.step}.store(step_, std::memory_order_release);
    first_missing_ = 0;
  }

  bool all_published() { return all_publish_within(1); }

  /// Gives up after so many `polls` in vain.
  bool all_publish_within(int polls) {
    // The rest of the only other slot can travel with its number.
    const bool fetches_ahead = size_ == 2 && !shelved_;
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

  /// Spinning is quickest, unless it keeps a missing rank off this very core.
  waiting_for obstacle() const {
    // Relaxed: the cores are only hints.
    const int here = sched_getcpu() + 1;
    if (core_of(rank_).load(std::memory_order_relaxed) != here)
      core_of(rank_).store(here, std::memory_order_relaxed);
    for (int other = first_missing_; other < size_; ++other) {
      const int there = core_of(other).load(std::memory_order_relaxed);
      if ((there == here || there == 0) && other != rank_ && step_of(header_of(other)) != step_)
        return waiting_for::this_core;
    }
    return waiting_for::other_core;
  }

  /// Sleeps until all have published, or less. False if that takes more than a few milliseconds.
  bool doze() {
    return shared_bell().doze([this] { return all_published(); });
  }

  /// After every `publish`, on a node whose ranks may doze.
  void wake_dozers() {
    // Again, to take its place in the bell's total order.
    std::atomic_ref{header_of(rank_).step}.store(step_);
    shared_bell().ring_if([this] { return all_published(); });
  }

  /// Once `all_published`: merges the verdicts, calls `take(sender, label, content)` for each parcel pinned
  /// for this rank, by ascending sender, and says whether any rank is unfinished. Contents last until the
  /// next `publish`.
  template <class Take>
  bool read(verdict& agreed, Take take) const {
    claim_next_board();
    if (size_ > 2) prefetch_labels();
    verdict all = agreed;
    bool unfinished = unfinished_;
    for (int sender = 0; sender < size_; ++sender) {
      if (sender == rank_ && (readers_ & bit_of(rank_)) == 0) continue;
      const header& head = header_of(sender);
      all.merge(head.own);
      unfinished |= head.unfinished;
      if ((head.readers & bit_of(rank_)) == 0) continue;

      const std::byte* table = body_of(sender, has_shelved_labels(head.count));
      const std::span labels{reinterpret_cast<const record*>(table), head.count};
      const auto found = std::ranges::lower_bound(labels, rank_, {}, &record::via);
      if (found == labels.end() || found->via != rank_) continue;
      const std::byte* content = body_of(sender, head.shelved) + found->from;
      if (head.shelved && found->carried) prefetch<reading>(content, std::min(found->size, page_bytes / 2));
      take(sender, *found, content);
    }
    agreed = all;
    return unfinished;
  }

 private:
  static constexpr std::size_t line = 64;

  // With one label and eight bytes of content, it fills one cache line.
  struct header {
    std::uint32_t step;
    std::uint16_t count;
    bool shelved;
    bool unfinished;
    verdict own;
    std::uint64_t readers;  // Spares most ranks the search of a board that has nothing for them.
  };

  static constexpr std::size_t slot_room = slot_bytes - sizeof(header);

  // Labels stay beside the header if they can, which saves a reader one cache miss in a row.
  static constexpr bool has_shelved_labels(std::size_t count) { return count * sizeof(record) > slot_room; }
  static constexpr std::uint64_t bit_of(int reader) { return std::uint64_t{1} << (reader % 64); }
  static constexpr std::size_t slots_start(int ranks) {
    return round_up(sizeof(bell) + ranks * sizeof(int), slot_bytes);
  }
  static constexpr std::size_t shelves_start(int ranks) {
    return round_up(slots_start(ranks) + 2 * slot_bytes * ranks, page_bytes);
  }

  std::byte* shelf_of(std::uint32_t step, int owner) const {
    return memory_ + shelves_start(size_) + (step % 2 * std::size_t(size_) + owner) * shelf_bytes_;
  }
  std::byte* slots_of(std::uint32_t step) const {
    return memory_ + slots_start(size_) + step % 2 * slot_bytes * size_;
  }
  header& header_of(int owner) const { return *reinterpret_cast<header*>(slots_ + owner * slot_bytes); }
  std::byte* body_of(int owner, bool shelved) const {
    return shelved ? shelf_of(step_, owner) : reinterpret_cast<std::byte*>(&header_of(owner) + 1);
  }
  bell& shared_bell() const { return *reinterpret_cast<bell*>(memory_); }

  // One more than the core on which a rank last waited; 0 if it never has.
  std::atomic_ref<int> core_of(int owner) const {
    return std::atomic_ref{reinterpret_cast<int*>(memory_ + sizeof(bell))[owner]};
  }

  enum intent { reading, writing };

  template <intent Intent>
  static void prefetch(const std::byte* first, std::size_t bytes) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < bytes; at += line) __builtin_prefetch(first + at, Intent);
  }

  void copy_draft() const {
    std::byte* const slot = slots_ + rank_ * slot_bytes;
    for (std::size_t at = line; at < sizeof(header) + drafted_; at += line)
      std::memcpy(slot + at, &draft_[at], line);
    std::memcpy(slot + sizeof(header), &draft_[sizeof(header)], line - sizeof(header));
  }

  // Everyone has finished with it. Taking back now the lines that it will probably need overlaps their
  // transfer with the caller's work.
  void claim_next_board() const {
    if (shelved_) {
      prefetch<writing>(shelf_of(step_ + 1, rank_), std::min(used_, page_bytes));
    } else {
      prefetch<writing>(slots_of(step_ + 1) + rank_ * slot_bytes, slot_bytes);
    }
  }

  static void prefetch_rest_of_slot(const header& head) {
    prefetch<reading>(reinterpret_cast<const std::byte*>(&head) + line, slot_bytes - line);
  }

  // For all senders at once, as `read` would miss the cache for each in turn.
  void prefetch_labels() const {
    for (int sender = 0; sender < size_; ++sender) {
      if (sender == rank_) continue;
      const header& head = header_of(sender);
      if ((head.readers & bit_of(rank_)) == 0) continue;
      if (has_shelved_labels(head.count)) {
        prefetch<reading>(body_of(sender, true), std::min(head.count * sizeof(record), 16 * line));
      } else if (!head.shelved || head.count > 1) {
        prefetch_rest_of_slot(head);
      }
    }
  }

  // The load acquires `publish`, so that the board can be read and the other one later overwritten. It is
  // sequentially consistent for the bell. A rank stays off its own board once published: reading it would
  // pull the cache line back from a reader.
  static std::uint32_t step_of(header& head) { return std::atomic_ref{head.step}.load(); }

  std::byte* memory_;
  std::size_t shelf_bytes_;
  int rank_;
  int size_;
  std::uint32_t step_ = 0;  // May wrap: only equality is tested.
  int first_missing_ = 0;

  alignas(line) std::array<std::byte, slot_bytes> draft_{};  // Of this rank's slot.
  std::size_t drafted_ = 0;
  std::byte* slots_ = nullptr;
  record* labels_ = nullptr;
  std::byte* body_ = nullptr;
  std::size_t used_ = 0;
  std::size_t pinned_ = 0;
  std::uint64_t readers_ = 0;
  bool shelved_ = false;
  bool unfinished_ = false;
};

}  // namespace herald::detail
