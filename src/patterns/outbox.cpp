#include <herald/detail/raw_outbox.hpp>
#include <herald/error.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <string>

namespace herald::detail {

std::size_t raw_outbox::length(int receiver) const {
  return messages_.empty() ? 0 : table_[place_of(receiver)].length();
}

std::size_t raw_outbox::extend_slowly(int receiver, std::size_t count) {
  // Whatever may fail comes first, so that a failure leaves the messages as they were.
  const bool is_newest = !messages_.empty() && receiver == newest_;
  const std::size_t first = is_newest ? table_[place_of(receiver)].next : end_of_newest_run();
  reserve(first, count);
  message& m = find_or_add(receiver);

  if (!is_newest) {
    const std::size_t run = m.next - m.first;
    if (run > 0) full_runs_.push_back({m.index, m.earlier, m.first, run});
    if (messages_.size() > 1) table_[place_of(newest_)].limit = first;
    m.earlier += run;
    m.first = first;
    newest_ = receiver;
  }
  m.next = first + count;
  m.limit = capacity();
  return first;
}

// A message that was interrupted before will probably go on, so it keeps room to double.
std::size_t raw_outbox::end_of_newest_run() const {
  if (messages_.empty()) return 0;
  const message& m = table_[place_of(newest_)];
  return std::max(m.next, m.first + m.earlier);
}

raw_outbox::message& raw_outbox::find_or_add(int receiver) {
  if (4 * messages_.size() >= table_.size()) {
    const std::size_t places = std::max<std::size_t>(16, 2 * table_.size());
    const std::vector<message> old = std::exchange(table_, std::vector<message>(places));
    shift_ = 64 - std::countr_zero(places);
    for (const message& m : old) {
      if (m.used) table_[place_of(m.receiver)] = m;
    }
  }
  message& m = table_[place_of(receiver)];
  if (!m.used) {
    messages_.push_back(receiver);
    m = {.receiver = receiver, .used = true, .index = messages_.size() - 1};
  }
  return m;
}

void raw_outbox::reserve(std::size_t used, std::size_t more) {
  if (more > std::numeric_limits<std::size_t>::max() / 4 / element_size_) {
    throw error{"herald: an outbox cannot grow by " + std::to_string(more) + " values"};
  }
  if (used + more <= capacity()) return;
  raw_inbox larger;
  larger.reset(0, std::max(used + more, 2 * capacity()) * element_size_, alignment_);
  std::copy_n(arena(), std::min(used, capacity()) * element_size_, larger.values().data());
  arena_.swap(larger);
}

raw_outbox::packed raw_outbox::pack() {
  offsets_.assign(1, 0);
  bool in_place = full_runs_.empty();
  for (const int receiver : messages_) {
    const message& m = table_[place_of(receiver)];
    in_place = in_place && (m.length() == 0 || m.first == offsets_.back());
    offsets_.push_back(offsets_.back() + m.length());
  }
  if (in_place) return {messages_, arena(), offsets_};

  joined_.reset(0, offsets_.back() * element_size_, alignment_);
  const auto join = [&](const full_run& run) {
    std::copy_n(arena() + run.first * element_size_, run.count * element_size_,
                joined_.values().data() + (offsets_[run.message_index] + run.position) * element_size_);
  };
  std::ranges::for_each(full_runs_, join);
  for (const int receiver : messages_) {
    const message& m = table_[place_of(receiver)];
    join({m.index, m.earlier, m.first, m.next - m.first});
  }
  return {messages_, joined_.values().data(), offsets_};
}

void raw_outbox::clear() {
  std::ranges::fill(table_, message{});
  messages_.clear();
  full_runs_.clear();
}

}  // namespace herald::detail
