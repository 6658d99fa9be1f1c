#include "pipeline/packer.hpp"

#include <algorithm>
#include <numeric>
#include <string>

namespace herald::detail {
namespace {

using std::to_string;

std::span<const std::byte> message(const call& input, std::size_t index) {
  if (!input.pieces.empty()) return input.pieces[index];
  const bool variable = input.kind == call_kind::payloadv;
  const std::size_t first = variable ? input.offsets[index] : index * input.width;
  const std::size_t count = variable ? input.offsets[index + 1] - first : input.width;
  return {input.values.data() + first * input.element_size, count * input.element_size};
}

[[gnu::always_inline]] inline void add_single(const call& input, std::size_t index, int rank, post& out) {
  const auto data = message(input, index);
  out.add(rank, input.receivers[index], {.size = data.size(), .bytes = data.size(), .messages = 1},
          data.data());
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
  const auto offsets = input.offsets;
  if (offsets.empty()) return count == 0 && input.values.empty();
  return offsets.size() == count + 1 && offsets[0] == 0 && std::ranges::is_sorted(offsets) &&
         fills_values(input, offsets.back());
}

[[gnu::cold, gnu::noinline]] std::string describe_fault(const call& input, int ranks) {
  const std::size_t count = input.receivers.size();
  if (count > most_messages)
    return to_string(count) + " receivers are more than the limit of " + to_string(most_messages);
  for (std::size_t i = 0; i < count; ++i) {
    if (input.receivers[i] >= 0 && input.receivers[i] < ranks) continue;
    return "receiver " + to_string(input.receivers[i]) + " (entry " + to_string(i) +
           ") is out of range for " + to_string(ranks) + " ranks";
  }
  const std::string values = to_string(input.values.size() / input.element_size);
  if (input.kind != call_kind::payloadv) {
    return "the length of values is " + values + ", not " + to_string(count) +
           " receivers times the width of " + to_string(input.width);
  }
  const auto offsets = input.offsets;
  if (offsets.size() != count + 1) {
    return to_string(count) + " receivers need " + to_string(count + 1) + " offsets, not " +
           to_string(offsets.size());
  }
  if (offsets[0] != 0) return "offsets start at " + to_string(offsets[0]) + ", not at 0";
  if (const auto drop = std::ranges::is_sorted_until(offsets); drop != offsets.end()) {
    return "offsets decrease at entry " + to_string(drop - offsets.begin());
  }
  return "offsets end at " + to_string(offsets.back()) + ", but the length of values is " + values;
}

}  // namespace

[[gnu::hot]] void packer::pack(const call& input, const channel& link, post& out) {
  large.clear();
  bool good = input.receivers.size() <= most_messages && lengths_fit(input);
  bool ascending = true;
  if (good) {
    int before = -1;
    for (const int receiver : input.receivers) {
      good &= static_cast<unsigned>(receiver) < static_cast<unsigned>(link.size);
      ascending &= std::exchange(before, receiver) < receiver;
    }
  }
  if (!good) [[unlikely]]
    out.blame(describe_fault(input, link.size));

  if (out.agreed.has(verdict::fault)) [[unlikely]] {
    pack_empty(input.receivers, link, out);
  } else if (ascending) {
    for (std::size_t i = 0; i < input.receivers.size(); ++i) add_single(input, i, link.rank, out);
  } else {
    pack_unsorted(input, link, out);
  }
}

[[gnu::noinline]] void packer::pack_empty(std::span<const int> receivers, const channel& link, post& out) {
  large.clear();
  if (receivers.size() > most_messages) return;
  std::vector<int> valid;
  std::ranges::copy_if(receivers, std::back_inserter(valid),
                       [&](int peer) { return peer >= 0 && peer < link.size; });
  pack_unsorted({.receivers = valid}, link, out);
}

// By receiver, and then as listed. Counting takes memory for P, so it is kept for lists longer than that.
void packer::sort_entries(std::span<const int> receivers, int ranks) {
  order_.resize(receivers.size());
  const auto count = static_cast<std::uint32_t>(receivers.size());
  if (std::ssize(receivers) <= ranks) {
    for (std::uint32_t i = 0; i < count; ++i) order_[i] = {receivers[i], i};
    std::ranges::sort(order_, {}, [](entry item) { return std::uint64_t(item.receiver) << 32 | item.index; });
    return;
  }
  starts_.assign(ranks + 1, 0);
  for (const int receiver : receivers) ++starts_[receiver + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t i = 0; i < count; ++i) order_[starts_[receivers[i]]++] = {receivers[i], i};
}

[[gnu::noinline]] void packer::pack_unsorted(const call& input, const channel& link, post& out) {
  sort_entries(input.receivers, link.size);
  trim(staging_);
  staging_.clear();
  for (auto first = order_.begin(); first != order_.end();) {
    const auto last =
        std::find_if(first, order_.end(), [&](entry item) { return item.receiver != first->receiver; });
    if (last - first == 1 || input.kind == call_kind::notify) {
      add_single(input, first->index, link.rank, out);
    } else {
      pack_several(input, {first, last}, link.rank, out);
    }
    first = last;
  }
  if (staging_.empty()) return;

  // Only now has the staging memory stopped moving.
  const std::byte* next = staging_.data();
  const auto point = [&](parcel& item) {
    if (item.content == nullptr) item.content = std::exchange(next, next + item.label.size);
  };
  const auto after_own =
      std::ranges::upper_bound(out.outgoing, link.rank, {}, [](auto& item) { return item.label.to; });
  std::for_each(out.outgoing.begin(), after_own, point);
  if (out.own) point(*out.own);
  std::for_each(after_own, out.outgoing.end(), point);
}

// Leaves the content null if it is staged.
void packer::pack_several(const call& input, std::span<const entry> run, int rank, post& out) {
  const int receiver = run.front().receiver;
  const auto first = message(input, run.front().index);
  const bool adjacent = run.back().index - run.front().index + 1 == run.size();
  record label;
  label.messages = run.size() & most_messages;
  if (input.kind == call_kind::payload && adjacent) {
    label.size = label.bytes = run.size() * first.size();
    return out.add(rank, receiver, label, first.data());
  }

  label.tabled = input.kind == call_kind::payloadv || first.size() >= large_message;
  const std::size_t start = staging_.size();
  const std::size_t table_bytes = label.tabled ? run.size() * sizeof(std::size_t) : 0;
  label.size = table_bytes;
  for (const entry item : run) {
    const std::size_t size = message(input, item.index).size();
    label.bytes += size;
    if (size < large_message) label.size += size;
  }
  extend(staging_, label.size);

  std::byte* length = staging_.data() + start;
  std::byte* place = length + table_bytes;
  for (const entry item : run) {
    const auto data = message(input, item.index);
    const std::size_t size = data.size();
    if (label.tabled) copy_bytes(std::exchange(length, length + sizeof size), &size, sizeof size);
    if (size < large_message) {
      copy_bytes(std::exchange(place, place + size), data.data(), size);
    } else {
      large.push_back({receiver, data.data(), size});
      out.agreed.set(verdict::large);
    }
  }
  out.add(rank, receiver, label, nullptr);
}

void packer::rebase(std::span<const std::byte> values, const std::byte* copy, post& out) {
  const auto move = [&](const std::byte*& data) {
    if (contains(values, data)) data = copy + (data - values.data());
  };
  for (parcel& item : out.outgoing) move(item.content);
  if (out.own) move(out.own->content);
  for (auto& item : large) move(item.data);
}

}  // namespace herald::detail
