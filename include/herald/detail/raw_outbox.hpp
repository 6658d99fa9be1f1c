#pragma once

#include <herald/detail/export.h>
#include <herald/detail/aligned_memory.hpp>
#include <herald/notifier.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace herald::detail {

/// An outbox without its type. Each message grows in memory of its own, from which it is sent.
class HERALD_API raw_outbox {
 public:
  struct packed {
    const std::byte* values;
    std::span<const std::size_t> offsets;  ///< In elements.
  };

  raw_outbox(std::size_t element_size, std::size_t alignment)
      : element_size_{element_size}, alignment_{alignment} {}

  /// Lengthens the receiver's message by at most PTRDIFF_MAX bytes, and returns all of it.
  std::span<std::byte> extend(int receiver, std::size_t bytes) {
    if (!receivers_.empty()) {
      entry& found = table_[place_of(receiver)];
      if (found.used() && bytes <= found.capacity - found.size) return {found.data, found.size += bytes};
    }
    return extend_slowly(receiver, bytes);
  }

  std::span<const int> receivers() const { return receivers_; }
  std::span<const std::byte> message_to(int receiver) const {
    if (receivers_.empty()) return {};
    const entry& found = table_[place_of(receiver)];
    return {found.data, found.size};
  }

  packed pack();
  void send(notifier& n, raw_inbox& out);
  void clear();

  [[noreturn]] static void refuse_count(std::size_t count);

 private:
  struct entry {
    int receiver = 0;
    std::uint32_t index = 0;  // In `receivers_` and `memories_`.
    std::byte* data = nullptr;
    std::size_t size = 0;
    std::size_t capacity = 0;

    bool used() const { return data != nullptr; }
  };

  /// The receiver's entry, or the unused one where it belongs. Multiplying by 2^64 over the golden ratio
  /// keeps consecutive and evenly spaced ranks apart.
  std::size_t place_of(int receiver) const {
    std::size_t place = (static_cast<std::uint64_t>(receiver) * 0x9E3779B97F4A7C15) >> shift_;
    while (table_[place].receiver != receiver && table_[place].used())
      place = (place + 1) & (table_.size() - 1);
    return place;
  }

  std::span<std::byte> extend_slowly(int receiver, std::size_t bytes);
  void grow_table();

  std::size_t element_size_;
  std::size_t alignment_;
  std::vector<entry> table_;  // Open addressing, at most a quarter full.
  int shift_ = 0;
  std::vector<int> receivers_;  // In order of first mention.
  std::vector<aligned_memory> memories_;
  std::size_t fullest_round_ = 0;

  // Kept between rounds only for their memory.
  std::vector<std::span<const std::byte>> pieces_;
  std::vector<std::size_t> offsets_;
  aligned_memory joined_;
};

}  // namespace herald::detail
