#include "pipeline/unpacker.hpp"

#include "base/fail.hpp"
#include "pipeline/inbox_storage.hpp"
#include "pipeline/packer.hpp"

#include <algorithm>

namespace herald::detail {

[[gnu::hot]] void unpacker::place(std::span<const envelope> arrived, std::size_t element_size,
                                  std::size_t alignment, raw_inbox& out, rendezvous& long_data) {
  std::size_t messages = 0;
  std::size_t total = 0;
  std::size_t late_tables = 0;
  bool senders_copy = false;
  for (const envelope& item : arrived) {
    messages += item.messages;
    total += item.message_bytes;
    if (item.eager) continue;
    late_tables += item.has_lengths ? item.size : 0;
    senders_copy |= !item.has_lengths && long_data.goes_through_node(item.from);
  }
  if (!senders_copy || !inbox_storage::reset_shared(out, messages, total, alignment, *long_data.node))
    out.reset(messages, total, alignment);
  element_size_ = element_size;
  std::byte* landing = late_tables > 0 ? landing_.reset(late_tables) : nullptr;

  int* sender = out.senders().data();
  std::size_t* end = out.offsets().data();
  std::byte* place = out.values().data();
  *end++ = 0;
  for (const envelope& item : arrived) {
    if (!item.has_lengths) {
      const std::size_t length = item.message_bytes / (item.messages * element_size);
      for (std::size_t i = 0; i < item.messages; ++i) end[i] = end[-1] + (i + 1) * length;
      if (item.eager) {
        copy_bytes(place, item.data, item.size);
      } else {
        long_data.receives.push_back({item.from, place, item.size});
      }
    } else if (item.eager) {
      open({item, end, place});
    } else {
      end[item.messages - 1] = end[-1] + item.message_bytes / element_size;
      late_.emplace_back(table{item, end, place}).item.data = landing;
      long_data.receives.push_back({item.from, std::exchange(landing, landing + item.size), item.size});
    }
    sender = std::fill_n(sender, item.messages, item.from);
    end += item.messages;
    place += item.message_bytes;
  }
}

[[gnu::noinline]] std::span<const envelope> unpacker::rearrange(std::span<const envelope> arrived,
                                                                std::span<const int> senders) {
  rearranged_.clear();
  for (const int sender : senders) {
    const auto found = std::ranges::lower_bound(arrived, sender, {}, &envelope::from);
    if (found == arrived.end() || found->from != sender) fail("a known sender sent nothing");
    rearranged_.push_back(*found);
  }
  return rearranged_;
}

void unpacker::open_late_tables() {
  for (const table& packed : late_) open(packed);
  late_.clear();
}

[[gnu::noinline]] void unpacker::open(const table& packed) {
  const std::byte* const lengths = packed.item.data;
  const std::byte* small = lengths + packed.item.messages * sizeof(std::size_t);
  std::byte* place = packed.place;
  std::size_t end = packed.ends[-1];
  for (std::size_t i = 0; i < packed.item.messages; ++i) {
    const auto size = load<std::size_t>(lengths + i * sizeof(std::size_t));
    packed.ends[i] = end += size / element_size_;
    if (size < large_message) {
      copy_bytes(place, std::exchange(small, small + size), size);
    } else {
      large.push_back({packed.item.from, place, size});
    }
    place += size;
  }
}

}  // namespace herald::detail
