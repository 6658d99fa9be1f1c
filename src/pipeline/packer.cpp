#include "pipeline/packer.hpp"

#include "base/offsets.hpp"

#include <algorithm>
#include <string>

namespace herald::detail {
namespace {

using std::to_string;

std::span<const std::byte> message_of(const call& input, std::size_t entry) {
  if (!input.pieces.empty()) return input.pieces[entry];
  const bool variable = input.kind == call_kind::payloadv;
  const std::size_t first = variable ? input.offsets[entry] : entry * input.width;
  const std::size_t count = variable ? input.offsets[entry + 1] - first : input.width;
  return {input.values.data() + first * input.element_size, count * input.element_size};
}

[[gnu::always_inline]] inline void add_single(const call& input, std::size_t entry, exchange& x) {
  const auto message = message_of(input, entry);
  x.add(input.receivers[entry], message.data(), message.size());
}

bool fills_values(const call& input, std::size_t count, std::size_t times = 1) {
  std::size_t size = 0;
  return !__builtin_mul_overflow(count, times, &size) &&
         !__builtin_mul_overflow(size, input.element_size, &size) && size == input.values.size();
}

bool lengths_fit(const call& input) {
  const std::size_t count = input.receivers.size();
  if (input.kind != call_kind::payloadv) return fills_values(input, count, input.width);
  if (!input.pieces.empty()) return input.pieces.size() == count;
  return offsets_are_ordered(input.offsets, count) && fills_values(input, last_offset(input.offsets));
}

[[gnu::cold, gnu::noinline]] std::string describe_fault(const call& input, int ranks) {
  const std::size_t count = input.receivers.size();
  if (count > most_messages)
    return to_string(count) + " receivers are more than the limit of " + to_string(most_messages);
  for (std::size_t i = 0; i < count; ++i) {
    const int receiver = input.receivers[i];
    if (receiver >= 0 && receiver < ranks) continue;
    return "receiver " + to_string(receiver) + " (entry " + to_string(i) + ") is out of range for " +
           to_string(ranks) + " ranks" +
           (receiver == MPI_PROC_NULL ? "; it is MPI_PROC_NULL, so leave that entry out" : "");
  }
  const std::size_t length = input.values.size() / input.element_size;
  if (input.kind == call_kind::payloadv) return offsets_fault(input.offsets, length, count, "receivers");
  return "the length of values is " + to_string(length) + ", not " + to_string(count) +
         " receivers times the width of " + to_string(input.width);
}

}  // namespace

[[gnu::hot]] bool packer::pack(const call& input, int ranks, exchange& x) {
  bool good = input.receivers.size() <= most_messages && lengths_fit(input);
  bool ascending = true;
  if (good) {
    int before = -1;
    for (const int receiver : input.receivers) {
      good &= static_cast<unsigned>(receiver) < static_cast<unsigned>(ranks);
      ascending &= std::exchange(before, receiver) < receiver;
    }
  }
  if (!good) [[unlikely]]
    x.blame(describe_fault(input, ranks));

  if (x.agreed.has(agreement::fault)) [[unlikely]] {
    pack_empty(input.receivers, ranks, x);
  } else if (!ascending) {
    pack_unsorted(input, ranks, x);
  } else {
    for (std::size_t entry = 0; entry < input.receivers.size(); ++entry) add_single(input, entry, x);
    return false;
  }
  return true;
}

// For a rank at fault: envelopes without data, so that ranks which expect to hear from it do.
[[gnu::noinline]] void packer::pack_empty(std::span<const int> receivers, int ranks, exchange& x) {
  if (receivers.size() > most_messages) return;
  by_receiver_.assign(receivers, ranks);
  for (const grouping::group& each : by_receiver_.groups()) {
    if (each.owner != grouping::nobody) x.add(each.owner, nullptr, 0);
  }
}

[[gnu::noinline]] void packer::pack_unsorted(const call& input, int ranks, exchange& x) {
  by_receiver_.assign(input.receivers, ranks);
  const std::size_t* entries = entries_.reset(input.receivers.size());
  by_receiver_.list_items(entries_.data());
  staging_.clear();
  for (const grouping::group& each : by_receiver_.groups()) {
    if (each.count == 1 || input.kind == call_kind::notify) {
      add_single(input, *entries, x);
    } else {
      pack_several(input, each.owner, {entries, each.count}, x);
    }
    entries += each.count;
  }
  if (staging_.empty()) return;

  // Only now has the staging memory stopped moving.
  const std::byte* next = staging_.data();
  const auto point = [&](envelope& item) {
    if (item.data == nullptr) item.data = std::exchange(next, next + item.size);
  };
  const auto after_own = std::ranges::upper_bound(x.outgoing, x.long_data.rank(), {}, &envelope::to);
  std::for_each(x.outgoing.begin(), after_own, point);
  if (x.own) point(*x.own);
  std::for_each(after_own, x.outgoing.end(), point);
}

// Leaves the data null if it is staged.
void packer::pack_several(const call& input, int receiver, std::span<const std::size_t> entries,
                          exchange& x) {
  const auto first = message_of(input, entries.front());
  const bool adjacent = entries.back() - entries.front() + 1 == entries.size();
  envelope& item = x.add(receiver, nullptr, 0);
  item.messages = static_cast<std::uint32_t>(entries.size());
  if (input.kind == call_kind::payload && adjacent) {
    item.data = first.data();
    item.size = item.message_bytes = entries.size() * first.size();
    return;
  }

  item.has_lengths = input.kind == call_kind::payloadv || first.size() >= large_message;
  const std::size_t table_bytes = item.has_lengths ? entries.size() * sizeof(std::size_t) : 0;
  item.size = table_bytes;
  for (const std::size_t entry : entries) {
    const std::size_t size = message_of(input, entry).size();
    item.message_bytes += size;
    if (size < large_message) item.size += size;
  }

  std::byte* length = staging_.extend(item.size);
  std::byte* place = length + table_bytes;
  for (const std::size_t entry : entries) {
    const auto message = message_of(input, entry);
    if (item.has_lengths) length = store(length, message.size());
    if (message.size() < large_message) {
      copy_bytes(std::exchange(place, place + message.size()), message.data(), message.size());
    } else {
      x.long_data.large_sends.push_back({receiver, message.data(), message.size()});
      x.agreed.set(agreement::large);
    }
  }
}

void packer::release() {
  by_receiver_.release();
  entries_.release();
  staging_.release();
}

}  // namespace herald::detail
