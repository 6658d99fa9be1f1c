#pragma once

#include <herald/detail/export.h>
#include <herald/detail/raw_inbox.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace herald::detail {

/// An outbox without its type. All positions and lengths count elements.
///
/// Messages grow in one arena, each as a chain of runs, and the newest run owns the arena's free end.
/// Filled receiver by receiver, each message is one run and the arena is the send buffer. Otherwise a
/// message's runs double in length, and `pack` copies each element once.
class HERALD_API raw_outbox {
 public:
  struct packed {
    std::span<const int> receivers;
    const std::byte* values;
    std::span<const std::size_t> offsets;
  };

  raw_outbox(std::size_t element_size, std::size_t alignment)
      : element_size_{element_size}, alignment_{alignment} {}

  /// Lengthens the receiver's message, and returns where in the arena the new elements go.
  std::size_t extend(int receiver, std::size_t count) {
    if (!messages_.empty()) {
      message& m = table_[place_of(receiver)];
      if (m.used && count <= m.limit - m.next) return std::exchange(m.next, m.next + count);
    }
    return extend_slowly(receiver, count);
  }

  std::byte* arena() const { return arena_.values().data(); }
  std::size_t messages() const { return messages_.size(); }
  std::size_t length(int receiver) const;
  packed pack();
  void clear();

 private:
  struct message {
    int receiver = 0;
    bool used = false;
    std::size_t next = 0;     // The free part of its last run begins here,
    std::size_t limit = 0;    // and ends here.
    std::size_t first = 0;    // Where that run begins.
    std::size_t earlier = 0;  // Elements in the runs before it.
    std::size_t index = 0;    // In messages_.

    std::size_t length() const { return earlier + next - first; }
  };

  struct full_run {
    std::size_t message_index;
    std::size_t position;  // Within the message.
    std::size_t first;     // Within the arena.
    std::size_t count;
  };

  /// The receiver's entry, or the unused one where it belongs. Multiplying by 2^64 over the golden ratio
  /// keeps consecutive and evenly spaced ranks apart.
  std::size_t place_of(int receiver) const {
    std::size_t place = (static_cast<std::uint64_t>(receiver) * 0x9E3779B97F4A7C15) >> shift_;
    while (table_[place].receiver != receiver && table_[place].used)
      place = (place + 1) & (table_.size() - 1);
    return place;
  }

  std::size_t extend_slowly(int receiver, std::size_t count);
  message& find_or_add(int receiver);
  std::size_t end_of_newest_run() const;
  std::size_t capacity() const { return arena_.values().size() / element_size_; }
  void reserve(std::size_t used, std::size_t more);

  std::size_t element_size_;
  std::size_t alignment_;
  std::vector<message> table_;  // Open addressing, at most a quarter full.
  int shift_ = 0;
  std::vector<int> messages_;  // Their receivers, in order of first mention.
  std::vector<full_run> full_runs_;
  int newest_ = 0;  // The receiver whose run owns the free end.
  std::vector<std::size_t> offsets_;
  raw_inbox arena_;  // These two serve as plain aligned memory.
  raw_inbox joined_;
};

}  // namespace herald::detail
