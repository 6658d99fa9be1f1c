#pragma once

// A ring of slots in shared memory, through which one rank sends a halo's messages to one neighbour.
//
// The two number their messages from 1. Message k goes through slot k mod slots, or else through MPI: before
// the reader has attached the ring, and when the ring is full. A slot's flag shares its cache line with the
// first data, so a short message costs one cache miss. The reader writes only `consumed`, which the writer
// never writes, and which it reads only when it would otherwise find the ring full.

#include <herald/detail/bytes.hpp>

#include "helpers/halo/envelope.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace herald::detail {

struct ring_shape {
  /// Processors fetch cache lines in pairs.
  static constexpr std::size_t line_pair = 128;

  struct counters {
    alignas(line_pair) std::atomic<std::uint64_t> bypassed;  ///< The last message that went through MPI.
    alignas(line_pair) std::atomic<std::uint64_t> consumed;  ///< The last one that the reader is done with.
  };

  struct slot {
    std::atomic<std::uint64_t> message;
    halo_envelope envelope;

    std::byte* body() { return reinterpret_cast<std::byte*>(this + 1); }
  };

  /// Two slots let a rank be one exchange ahead of its neighbour. Short messages get more.
  static ring_shape for_bodies_of(std::size_t bytes) {
    constexpr std::size_t small_ring = std::size_t{32} << 10;
    const std::size_t slot_bytes =
        round_up(sizeof(slot) + std::max(bytes, halo_envelope::fault_bytes), line_pair);
    return {slot_bytes, std::clamp<std::size_t>(std::bit_floor(small_ring / slot_bytes), 2, 16)};
  }

  std::size_t bytes() const { return sizeof(counters) + slots * slot_bytes; }

  std::size_t slot_bytes = 0;
  std::size_t slots = 0;  ///< A power of two.
};

/// A view of a ring.
class ring {
 public:
  ring() = default;
  ring(std::byte* memory, ring_shape shape) : memory_{memory}, shape_{shape} {}

  explicit operator bool() const { return memory_ != nullptr; }

 protected:
  ring_shape::counters& counters() const { return *reinterpret_cast<ring_shape::counters*>(memory_); }
  ring_shape::slot& slot_of(std::uint64_t message) const {
    const std::size_t offset =
        sizeof(ring_shape::counters) + (message & (shape_.slots - 1)) * shape_.slot_bytes;
    return *reinterpret_cast<ring_shape::slot*>(memory_ + offset);
  }
  std::size_t slots() const { return shape_.slots; }

 private:
  std::byte* memory_ = nullptr;
  ring_shape shape_;
};

class ring_writer : public ring {
 public:
  using ring::ring;

  /// Before the reader hears of the ring. The message that tells it also orders these stores.
  void clear() const {
    counters().bypassed.store(0, std::memory_order_relaxed);
    counters().consumed.store(0, std::memory_order_relaxed);
    for (std::size_t i = 0; i < slots(); ++i) slot_of(i).message.store(0, std::memory_order_relaxed);
  }

  /// Whether the reader has attached the ring, and is done with the slot that `message` would take.
  bool has_room(std::uint64_t message) {
    if (message <= last_with_room_) return true;
    // Acquire: the reader's reads of the slot come before the writes that follow here.
    const std::uint64_t consumed = counters().consumed.load(std::memory_order_acquire);
    if (consumed != 0) last_with_room_ = consumed + slots();
    return message <= last_with_room_;
  }

  /// Whether `has_room` has ever seen the reader.
  bool has_reader() const { return last_with_room_ != 0; }

  std::byte* body(std::uint64_t message) const { return slot_of(message).body(); }

  void publish(std::uint64_t message, halo_envelope envelope) const {
    ring_shape::slot& slot = slot_of(message);
    slot.envelope = envelope;
    slot.message.store(message, std::memory_order_release);  // The envelope and the body come first.
  }

  /// Says that `message` goes through MPI.
  void bypass(std::uint64_t message) const {
    counters().bypassed.store(message, std::memory_order_release);  // Earlier messages' flags come first.
  }

  /// Says that all further messages do.
  void close() const { bypass(std::numeric_limits<std::uint64_t>::max()); }

 private:
  std::uint64_t last_with_room_ = 0;
};

class ring_reader : public ring {
 public:
  using ring::ring;

  enum class location { not_sent, slot, mpi };

  location find(std::uint64_t message) const {
    // This comes first, with acquire: if a later message has bypassed the ring, the flag of this one is seen.
    const bool bypassed = counters().bypassed.load(std::memory_order_acquire) >= message;
    // Acquire: pairs with `publish`.
    if (slot_of(message).message.load(std::memory_order_acquire) == message) return location::slot;
    return bypassed ? location::mpi : location::not_sent;
  }

  halo_envelope envelope(std::uint64_t message) const { return slot_of(message).envelope; }
  const std::byte* body(std::uint64_t message) const { return slot_of(message).body(); }

  /// For every message, whichever way it came.
  void consume(std::uint64_t message) const {
    counters().consumed.store(message, std::memory_order_release);  // Pairs with `has_room`.
  }
};

}  // namespace herald::detail
