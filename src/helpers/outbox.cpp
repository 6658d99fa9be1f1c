#include <herald/detail/raw_outbox.hpp>
#include <herald/error.hpp>

#include <algorithm>
#include <bit>
#include <string>

namespace herald::detail {
namespace {

constexpr std::size_t least_memory = 64;

}  // namespace

// Whatever may fail comes before the entry changes, so that a failure leaves the messages as they were.
std::span<std::byte> raw_outbox::extend_slowly(int receiver, std::size_t bytes) {
  if (4 * receivers_.size() >= table_.size()) grow_table();
  entry& found = table_[place_of(receiver)];
  const auto index = found.used() ? found.index : static_cast<std::uint32_t>(receivers_.size());
  if (index == memories_.size()) memories_.emplace_back(least_memory, alignment_);

  aligned_memory& memory = memories_[index];
  const std::size_t size = found.size + bytes;
  if (size > memory.size()) {
    aligned_memory larger{std::max(size, 2 * memory.size()), alignment_};
    copy_bytes(larger.data(), found.data, found.size);
    memory.swap(larger);
  }
  if (!found.used()) receivers_.push_back(receiver);
  found = {receiver, index, memory.data(), size, memory.size()};
  return {found.data, size};
}

void raw_outbox::grow_table() {
  const std::size_t places = std::max<std::size_t>(16, 2 * table_.size());
  const std::vector<entry> old = std::exchange(table_, std::vector<entry>(places));
  shift_ = 64 - std::countr_zero(places);
  for (const entry& moved : old) {
    if (moved.used()) table_[place_of(moved.receiver)] = moved;
  }
}

raw_outbox::packed raw_outbox::pack() {
  offsets_.assign(1, 0);
  for (const int to : receivers_) offsets_.push_back(offsets_.back() + message_to(to).size() / element_size_);
  if (receivers_.size() == 1) return {memories_[0].data(), offsets_};

  const std::size_t bytes = offsets_.back() * element_size_;
  if (bytes > joined_.size()) joined_ = {bytes + bytes / 2, alignment_};
  std::byte* place = joined_.data();
  for (const int to : receivers_) place += shift_bytes(message_to(to), place).size();
  return {joined_.data(), offsets_};
}

void raw_outbox::send(notifier& n, raw_inbox& out) {
  pieces_.clear();
  for (const int to : receivers_) pieces_.push_back(message_to(to));
  detail::run(n,
              {.kind = call_kind::payloadv,
               .receivers = receivers_,
               .element_size = element_size_,
               .alignment = alignment_,
               .pieces = pieces_},
              {.messages = &out});
  clear();
}

void raw_outbox::clear() {
  std::size_t used = 0;
  std::size_t kept = 0;
  for (entry& each : table_) used += std::exchange(each, {}).size;
  for (const aligned_memory& memory : memories_) kept += memory.size() - least_memory;
  receivers_.clear();

  // If the long messages go to others in every round, all memories would grow to the longest.
  fullest_round_ = std::max(fullest_round_, used);
  if (kept / 8 > fullest_round_) memories_.clear();
}

void raw_outbox::refuse_count(std::size_t count) {
  throw error{"herald: a message cannot grow by " + std::to_string(count) + " values"};
}

}  // namespace herald::detail
