// A push finds its message's cursor in a table indexed by the low bits of the receiver. The table doubles
// when two receivers want one place, but only while it stays in proportion to the number of receivers.
// After that, the later one goes into a sorted list.

#include <herald/detail/bytes.hpp>
#include <herald/detail/raw_outbox.hpp>
#include <herald/error.hpp>

#include "base/aligned_memory.hpp"
#include "base/fail.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace herald::detail {
namespace {

using cursor = herald_cursor;

constexpr std::size_t least_block = 64;

/// `cursors_.many` while there is none. Having no room, it is never written.
constinit cursor no_cursor{};

class cursor_table {
 public:
  /// Starts in the outbox's own few places, and is told again when those have moved.
  void start_in(std::span<cursor> few) {
    if (many_.empty()) places_ = few;
  }
  std::span<cursor> many() { return many_; }

  cursor* find(int receiver) {
    cursor& there = place_of(receiver);
    if (there.receiver == receiver || !is_used(there)) [[likely]]
      return is_used(there) ? &there : nullptr;
    const auto found = sorted_place_of(receiver);
    return found != others_.end() && found->receiver == receiver ? &*found : nullptr;
  }

  cursor& add(const cursor& added) {
    while (is_used(place_of(added.receiver)) && places_.size() < 1024 + std::size_t{4} * added.index)
        [[unlikely]]
      grow();
    return insert(added);
  }

  void clear(std::span<const int> receivers) {
    for (const int receiver : receivers) place_of(receiver) = {};
    others_.clear();
  }

 private:
  cursor& place_of(int receiver) { return places_[static_cast<unsigned>(receiver) & (places_.size() - 1)]; }

  std::vector<cursor>::iterator sorted_place_of(int receiver) {
    return std::ranges::lower_bound(others_, receiver, {}, &cursor::receiver);
  }

  cursor& insert(const cursor& added) {
    cursor& there = place_of(added.receiver);
    return is_used(there) ? insert_sorted(added) : there = added;
  }

  [[gnu::noinline]] cursor& insert_sorted(cursor added) {
    return *others_.insert(sorted_place_of(added.receiver), added);
  }

  [[gnu::noinline]] void grow() {
    cursor_table larger;
    larger.many_.resize(2 * places_.size());
    larger.places_ = larger.many_;
    for (const cursor& each : places_) {
      if (is_used(each)) larger.insert(each);
    }
    for (const cursor& each : others_) larger.insert(each);
    std::ranges::fill(places_, cursor{});
    *this = std::move(larger);
  }

  std::span<cursor> places_;
  std::vector<cursor> many_;
  std::vector<cursor> others_;  // By receiver.
};

struct message_block {
  aligned_memory memory;
  std::size_t returned_size = 0;  // Of a large block that the last round gave back, to ask for at once.
};

}  // namespace

class raw_outbox::storage {
 public:
  cursor_table cursors;
  std::vector<int> receivers;
  std::size_t limit = SIZE_MAX;

  // Kept between rounds only for their memory.
  std::vector<int> ascending;
  std::vector<std::span<const std::byte>> pieces;
  std::vector<std::size_t> offsets;
  aligned_memory joined;

  /// Whatever may fail comes before any change, so that a failure leaves the messages as they were.
  std::byte* extend(int receiver, std::size_t bytes, std::size_t alignment) {
    cursor* message = cursors.find(receiver);
    if (message == nullptr) {
      message = &begin_message(receiver, bytes, alignment);
    } else if (const std::size_t length = contents_of(*message).size();
               length + bytes > memory_of(*message).size()) {
      message->begin = grow(blocks_[message->index], contents_of(*message), length + bytes, alignment);
      message->next = message->begin + length;
    }
    std::byte* const added = advance(*message, bytes);
    set_room(*message);
    return added;
  }

  void set_room(cursor& message) const {
    message.end = std::max(message.next, message.begin + std::min(memory_of(message).size(), limit));
  }

  std::size_t capacity() const { return kept_; }

  /// Lists the messages to these receivers in `pieces`.
  void list_messages(std::span<const int> order) {
    pieces.resize(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) pieces[i] = contents_of(*cursors.find(order[i]));
  }

  void clear() {
    if (kept_ >= least_cached_bytes || joined.is_large()) [[unlikely]]
      trim();
    cursors.clear(receivers);
    receivers.clear();
  }

 private:
  const aligned_memory& memory_of(const cursor& message) const { return blocks_[message.index].memory; }

  cursor& begin_message(int receiver, std::size_t bytes, std::size_t alignment) {
    const auto index = static_cast<std::uint32_t>(receivers.size());
    if (index == blocks_.size()) [[unlikely]] {
      receivers.reserve(2 * index + 4);
      blocks_.resize(2 * index + 4);
    }
    message_block& block = blocks_[index];
    if (block.memory.data() == nullptr || bytes > block.memory.size()) grow(block, {}, bytes, alignment);
    char* const first = reinterpret_cast<char*>(block.memory.data());
    cursor& added = cursors.add({first, first, first, receiver, index});
    receivers.push_back(receiver);
    return added;
  }

  [[gnu::noinline]] char* grow(message_block& block, std::span<const std::byte> contents, std::size_t size,
                               std::size_t alignment) {
    const std::size_t again = std::exchange(block.returned_size, 0);
    aligned_memory larger{std::max({size, 2 * block.memory.size(), again, least_block}), alignment};
    copy_bytes(larger.data(), contents.data(), contents.size());
    kept_ += larger.size() - block.memory.size();
    block.memory.swap(larger);
    return reinterpret_cast<char*>(block.memory.data());
  }

  /// Gives the large blocks to the cache.
  [[gnu::noinline]] void trim() {
    std::size_t used = 0;
    for (const int receiver : receivers) {
      const cursor& message = *cursors.find(receiver);
      const std::size_t length = contents_of(message).size();
      used += std::max(length, least_block);
      if (const std::size_t size = memory_of(message).size(); memory_of(message).is_large()) {
        blocks_[message.index] = {{}, length >= size / 4 ? size : length};
        kept_ -= size;
      }
    }
    if (joined.is_large()) joined = {};

    // If the long messages go to others in every round, all blocks would grow to the longest.
    fullest_round_ = std::max(fullest_round_, used);
    if (kept_ / 8 > fullest_round_) {
      blocks_.clear();
      kept_ = 0;
    }
  }

  std::vector<message_block> blocks_;  // One for each of `receivers`, and then spare ones.
  std::size_t kept_ = 0;               // The size of them all.
  std::size_t fullest_round_ = 0;
};

raw_outbox::raw_outbox(std::size_t element_size, std::size_t alignment) noexcept
    : cursors_{{}, &no_cursor, 0, element_size}, alignment_{alignment} {}

raw_outbox::raw_outbox(raw_outbox&& other) noexcept : raw_outbox{other.element_size(), other.alignment_} {
  swap(other);
}

raw_outbox& raw_outbox::operator=(raw_outbox&& other) noexcept {
  raw_outbox{std::move(other)}.swap(*this);
  return *this;
}

raw_outbox::~raw_outbox() { delete storage_; }

void raw_outbox::swap(raw_outbox& other) noexcept {
  std::swap(cursors_, other.cursors_);
  std::swap(alignment_, other.alignment_);
  std::swap(storage_, other.storage_);
  for (raw_outbox* each : {this, &other}) {
    if (each->storage_ != nullptr) each->storage_->cursors.start_in(each->cursors_.few);
  }
}

inline raw_outbox::storage& raw_outbox::stored() {
  if (storage_ == nullptr) [[unlikely]] {
    storage_ = new storage;
    storage_->cursors.start_in(cursors_.few);
  }
  return *storage_;
}

[[gnu::flatten]] std::byte* raw_outbox::extend_slowly(int receiver, std::size_t bytes) {
  storage& all = stored();
  // The table may move, and then an allocation may throw.
  cursors_.many = &no_cursor;
  cursors_.mask = 0;
  std::byte* const added = all.extend(receiver, bytes, alignment_);
  if (const std::span<cursor> many = all.cursors.many(); !many.empty()) {
    cursors_.many = many.data();
    cursors_.mask = static_cast<unsigned>(many.size() - 1);
  }
  return added;
}

void raw_outbox::limit_room(std::size_t message_bytes) {
  storage& all = stored();
  all.limit = message_bytes;
  for (const int receiver : all.receivers) all.set_room(*all.cursors.find(receiver));
}

std::span<const int> raw_outbox::receivers() const {
  return storage_ != nullptr ? storage_->receivers : std::span<const int>{};
}

std::size_t raw_outbox::capacity() const { return storage_ != nullptr ? storage_->capacity() : 0; }

std::span<const std::byte> raw_outbox::search_for(int receiver) const {
  const cursor* found = storage_ != nullptr ? storage_->cursors.find(receiver) : nullptr;
  return found != nullptr ? contents_of(*found) : std::span<const std::byte>{};
}

raw_outbox::packed raw_outbox::pack() {
  storage& all = stored();
  all.list_messages(all.receivers);
  all.offsets.assign(1, 0);
  for (const auto message : all.pieces)
    all.offsets.push_back(all.offsets.back() + message.size() / element_size());
  if (all.receivers.size() == 1) return {all.pieces[0].data(), all.offsets};

  const std::size_t bytes = all.offsets.back() * element_size();
  if (bytes > all.joined.size()) all.joined = {bytes + bytes / 2, alignment_};
  std::byte* place = all.joined.data();
  for (const auto message : all.pieces) place += shift_bytes(message, place).size();
  return {all.joined.data(), all.offsets};
}

void raw_outbox::send(const notifier& n, raw_inbox& out) {
  call input;
  send(n, input, {.messages = &out});
}

void raw_outbox::send(const notifier& n, call& input, result out) {
  collectively(input.arguments != nullptr ? input.arguments->operation.text : "outbox::send", [&] {
    storage& all = stored();
    // The pipeline could sort them, but it takes longer because it must expect repeats.
    all.ascending = all.receivers;
    if (!std::ranges::is_sorted(all.ascending)) std::ranges::sort(all.ascending);
    all.list_messages(all.ascending);
    input.kind = call_kind::payloadv;
    input.receivers = all.ascending;
    input.element_size = element_size();
    input.alignment = alignment_;
    input.pieces = all.pieces;
    run(n, input, out);
    all.clear();
  });
}

void raw_outbox::clear() {
  if (storage_ != nullptr) storage_->clear();
}

void raw_outbox::rewind(int receiver) {
  cursor& message = *storage_->cursors.find(receiver);
  message.next = message.begin;
  storage_->set_room(message);
}

void raw_outbox::refuse_count(std::size_t count) {
  throw error{"herald: a message cannot grow by " + std::to_string(count) + " values"};
}

}  // namespace herald::detail
