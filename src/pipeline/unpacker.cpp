#include "pipeline/unpacker.hpp"

#include "base/fail.hpp"
#include "pipeline/packer.hpp"

#include <algorithm>

namespace herald::detail {

[[gnu::hot]] void unpacker::place(std::span<const parcel> incoming, std::size_t element_size,
                                  std::size_t alignment, raw_inbox& out, loans* lender) {
  std::size_t messages = 0;
  std::size_t total = 0;
  std::size_t late_tables = 0;
  for (const auto& [label, content] : incoming) {
    messages += label.messages;
    total += label.bytes;
    if (label.tabled && !label.carried) late_tables += label.size;
  }
  if (lender != nullptr && total > 0 && alignment <= loans::alignment && lender->lend(out.loan(), total)) {
    out.reset_on_loan(messages, total, alignment);
  } else {
    out.reset(messages, total, alignment);
  }
  element_size_ = element_size;
  contents.receives.clear();
  large.receives.clear();
  std::byte* landing = late_tables > 0 ? extend(landing_, late_tables) : nullptr;

  int* sender = out.senders().data();
  std::size_t* end = out.offsets().data();
  std::byte* place = out.values().data();
  *end++ = 0;
  for (const auto& [label, content] : incoming) {
    if (!label.tabled) {
      const std::size_t length = label.bytes / (label.messages * element_size);
      for (std::size_t i = 0; i < label.messages; ++i) end[i] = end[-1] + (i + 1) * length;
      if (label.carried) {
        copy_bytes(place, content, label.size);
      } else {
        contents.receives.push_back({label.from, place, label.size});
      }
    } else if (label.carried) {
      open({{label, content}, end, place});
    } else {
      end[label.messages - 1] = end[-1] + label.bytes / element_size;
      late_.push_back({{label, landing}, end, place});
      contents.receives.push_back({label.from, std::exchange(landing, landing + label.size), label.size});
    }
    sender = std::fill_n(sender, label.messages, label.from);
    end += label.messages;
    place += label.bytes;
  }
}

[[gnu::noinline]] std::span<const parcel> unpacker::rearrange(std::span<const parcel> incoming,
                                                              std::span<const int> senders) {
  rearranged_.clear();
  for (const int sender : senders) {
    const auto found =
        std::ranges::lower_bound(incoming, sender, {}, [](auto& item) { return item.label.from; });
    if (found == incoming.end() || found->label.from != sender) fail("a known sender sent nothing");
    rearranged_.push_back(*found);
  }
  return rearranged_;
}

void unpacker::open_late_tables() {
  for (const table& packed : late_) open(packed);
  late_.clear();
  landing_.clear();
  trim(landing_);
}

[[gnu::noinline]] void unpacker::open(const table& packed) {
  const auto& [label, lengths] = packed.item;
  const std::byte* small = lengths + label.messages * sizeof(std::size_t);
  std::byte* place = packed.place;
  std::size_t end = packed.ends[-1];
  for (std::size_t i = 0; i < label.messages; ++i) {
    const auto size = load<std::size_t>(lengths + i * sizeof(std::size_t));
    packed.ends[i] = end += size / element_size_;
    if (size < large_message) {
      copy_bytes(place, std::exchange(small, small + size), size);
    } else {
      large.receives.push_back({label.from, place, size});
    }
    place += size;
  }
}

}  // namespace herald::detail
