// A push finds its message in a table indexed by the low bits of the receiver. The table doubles when two
// receivers want one place, but only while it stays in proportion to the number of receivers. After that
// the last one used has the place, and the other is found by binary search.

#include <herald/detail/aligned_memory.hpp>
#include <herald/detail/bytes.hpp>
#include <herald/detail/raw_outbox.hpp>
#include <herald/error.hpp>

#include "base/fail.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace herald::detail {
namespace {

using cursor = raw_outbox::cursor;

constexpr std::size_t least_block = 64;
/// Blocks from this size go back to the process's cache after each round.
constexpr std::size_t large_message_block = std::size_t{256} << 10;

/// Stands in every unused place. Having no room, it is never written.
constinit cursor unused_place;
constinit cursor* const no_places = &unused_place;

struct growing_message : cursor {
  aligned_memory block;
  std::size_t returned_block = 0;  // What the last round filled here, to ask for at once in the next.
};

}  // namespace

class raw_outbox::storage {
 public:
  std::vector<cursor*> places{&unused_place};
  std::vector<int> receivers;
  std::size_t limit = SIZE_MAX;

  // Kept between rounds only for their memory.
  std::vector<std::span<const std::byte>> pieces;
  std::vector<std::size_t> offsets;
  aligned_memory joined;

  std::span<growing_message> messages() { return {messages_.data(), receivers.size()}; }

  growing_message* find(int receiver) {
    cursor* const there = place_of(receiver);
    if (there == &unused_place) return nullptr;
    if (there->receiver == receiver) return static_cast<growing_message*>(there);
    const auto found = std::ranges::lower_bound(displaced_, receiver, {}, &cursor::receiver);
    if (found == displaced_.end() || (*found)->receiver != receiver) return nullptr;
    return static_cast<growing_message*>(*found);
  }

  /// Whatever may fail comes before any change, so that a failure leaves the messages as they were.
  std::byte* extend(int receiver, std::size_t bytes, std::size_t alignment) {
    growing_message* const known = find(receiver);
    if (known == nullptr) prepare_for(receiver);
    growing_message& message = known != nullptr ? *known : messages_[receivers.size()];
    if (message.begin == nullptr || message.block.size() - message.bytes().size() < bytes)
      grow(message, bytes, alignment);
    if (known == nullptr) receivers.push_back(message.receiver = receiver);
    give_place(message);
    std::byte* const added = message.advance(bytes);
    set_room(message);
    return added;
  }

  void set_room(growing_message& message) const {
    message.end = std::max(message.next, message.begin + std::min(message.block.size(), limit));
  }

  void clear() {
    std::size_t used = 0;
    for (growing_message& message : messages()) {
      place_of(message.receiver) = &unused_place;
      const std::size_t length = message.bytes().size();
      used += length;
      if (message.block.size() >= large_message_block) [[unlikely]] {
        message.returned_block = length >= message.block.size() / 4 ? message.block.size() : length;
        kept_ -= std::exchange(message.block, {}).size();
      }
      message.next = message.begin = message.block.data();
    }
    receivers.clear();
    displaced_.clear();
    if (joined.size() >= large_message_block) joined = {};

    // If the long messages go to others in every round, all blocks would grow to the longest.
    fullest_round_ = std::max(fullest_round_, used);
    if (kept_ / 8 > fullest_round_ + messages_.size() * least_block) [[unlikely]] {
      messages_.clear();
      kept_ = 0;
    }
  }

 private:
  cursor*& place_of(int receiver) { return places[static_cast<unsigned>(receiver) & (places.size() - 1)]; }

  void give_place(cursor& message) {
    cursor* const other = std::exchange(place_of(message.receiver), &message);
    if (other == &unused_place || other == &message) return;
    const auto sorted = std::ranges::lower_bound(displaced_, other->receiver, {}, &cursor::receiver);
    if (sorted == displaced_.end() || *sorted != other) displaced_.insert(sorted, other);
  }

  void fill_places() {
    std::ranges::fill(places, &unused_place);
    displaced_.clear();
    for (growing_message& message : messages()) give_place(message);
  }

  /// Allocates all that one more message needs, but for its block.
  void prepare_for(int receiver) {
    if (receivers.size() == messages_.size()) [[unlikely]] {
      const std::size_t count = std::max<std::size_t>(4, 2 * receivers.size());
      receivers.reserve(count);
      displaced_.reserve(count);
      messages_.resize(count);
      fill_places();
    }
    while (place_of(receiver) != &unused_place && places.size() < 1024 + 8 * receivers.size()) [[unlikely]] {
      places.resize(2 * places.size());
      fill_places();
    }
  }

  [[gnu::noinline]] void grow(growing_message& message, std::size_t bytes, std::size_t alignment) {
    const std::size_t length = message.bytes().size();
    const std::size_t again = std::exchange(message.returned_block, 0);
    aligned_memory larger{std::max({length + bytes, 2 * message.block.size(), again, least_block}),
                          alignment};
    copy_bytes(larger.data(), message.begin, length);
    kept_ += larger.size() - message.block.size();
    message.block.swap(larger);
    message.begin = message.block.data();
    message.next = message.begin + length;
  }

  std::vector<growing_message> messages_;  // One for each of `receivers`, and then spare ones.
  std::vector<cursor*> displaced_;         // Those that ever lost their place in this round, by receiver.
  std::size_t kept_ = 0;                   // The size of all blocks.
  std::size_t fullest_round_ = 0;
};

raw_outbox::raw_outbox(std::size_t element_size, std::size_t alignment) noexcept
    : cursors_{&no_places}, element_size_{element_size}, alignment_{alignment} {}

raw_outbox::raw_outbox(raw_outbox&& other) noexcept : raw_outbox{other.element_size_, other.alignment_} {
  swap(other);
}

raw_outbox& raw_outbox::operator=(raw_outbox&& other) noexcept {
  raw_outbox{std::move(other)}.swap(*this);
  return *this;
}

raw_outbox::~raw_outbox() { delete storage_; }

void raw_outbox::swap(raw_outbox& other) noexcept {
  std::swap(cursors_, other.cursors_);
  std::swap(mask_, other.mask_);
  std::swap(element_size_, other.element_size_);
  std::swap(alignment_, other.alignment_);
  std::swap(storage_, other.storage_);
}

inline raw_outbox::storage& raw_outbox::stored() {
  if (storage_ == nullptr) [[unlikely]]
    storage_ = new storage;
  return *storage_;
}

std::byte* raw_outbox::extend_slowly(int receiver, std::size_t bytes) {
  storage& all = stored();
  // The table may move, and then an allocation may throw.
  cursors_ = &no_places;
  mask_ = 0;
  std::byte* const added = all.extend(receiver, bytes, alignment_);
  cursors_ = all.places.data();
  mask_ = static_cast<unsigned>(all.places.size() - 1);
  return added;
}

void raw_outbox::limit_room(std::size_t message_bytes) {
  storage& all = stored();
  all.limit = message_bytes;
  for (growing_message& message : all.messages()) all.set_room(message);
}

std::span<const int> raw_outbox::receivers() const {
  return storage_ != nullptr ? storage_->receivers : std::span<const int>{};
}

std::span<const std::byte> raw_outbox::search_for(int receiver) const {
  const growing_message* found = storage_ != nullptr ? storage_->find(receiver) : nullptr;
  return found != nullptr ? found->bytes() : std::span<const std::byte>{};
}

raw_outbox::packed raw_outbox::pack() {
  storage& all = stored();
  all.offsets.assign(1, 0);
  for (const growing_message& message : all.messages())
    all.offsets.push_back(all.offsets.back() + message.bytes().size() / element_size_);
  if (all.receivers.size() == 1) return {all.messages()[0].begin, all.offsets};

  const std::size_t bytes = all.offsets.back() * element_size_;
  if (bytes > all.joined.size()) all.joined = {bytes + bytes / 2, alignment_};
  std::byte* place = all.joined.data();
  for (const growing_message& message : all.messages()) place += shift_bytes(message.bytes(), place).size();
  return {all.joined.data(), all.offsets};
}

void raw_outbox::send(const notifier& n, raw_inbox& out) {
  call input;
  send(n, input, {.messages = &out});
}

void raw_outbox::send(const notifier& n, call& input, result out) {
  collectively(input.agreed != nullptr ? input.agreed->operation.text : "outbox::send", [&] {
    storage& all = stored();
    all.pieces.resize(all.receivers.size());
    std::ranges::transform(all.messages(), all.pieces.begin(), &growing_message::bytes);
    input.kind = call_kind::payloadv;
    input.receivers = all.receivers;
    input.element_size = element_size_;
    input.alignment = alignment_;
    input.pieces = all.pieces;
    run(n, input, out);
    all.clear();
  });
}

void raw_outbox::clear() {
  if (storage_ != nullptr) storage_->clear();
}

void raw_outbox::refuse_count(std::size_t count) {
  throw error{"herald: a message cannot grow by " + std::to_string(count) + " values"};
}

}  // namespace herald::detail
