// The groups of a contiguous grouping travel from and to the caller's arrays. Nothing is written to a result
// before the step has shown that all input is good, not even a rank's own items.

#include "helpers/transfer.hpp"

#include <algorithm>
#include <utility>

namespace herald::detail {

void send_forward(schedule& steps, grouping& owners, const arrivals& from, item_array<const std::byte> items,
                  item_array<std::byte> arrived) {
  const bool staged = !owners.contiguous();
  const bool own_in_place = staged && steps.has_agreed();
  std::byte* own = nullptr;
  for (std::size_t i = 0; i < from.senders.size(); ++i) {
    const std::span<std::byte> block = arrived.items(from.offsets[i], from.offsets[i + 1]);
    if (own_in_place && from.senders[i] == steps.rank()) {
      own = block.data();
    } else {
      steps.receive(from.senders[i], block);
    }
  }

  owners.measure(items.layout);
  std::byte* room = staged ? steps.scratch(items.layout.bytes(0, owners.size())).data() : nullptr;
  for (const grouping::group& g : owners.groups()) {
    const bool stays = own_in_place && g.owner == steps.rank();
    owners.place(g, stays ? own : room);
    if (stays || g.owner == grouping::nobody) continue;  // Nobody's group is the last.
    steps.send(g.owner, staged ? std::span{std::exchange(room, room + g.bytes), g.bytes}
                               : items.items(g.first, g.first + g.count));
  }
  if (staged) owners.scatter(items.data, items.layout);
  steps.step();
}

void send_back(schedule& steps, grouping& owners, const arrivals& from, item_array<const std::byte> answers,
               item_array<std::byte> back) {
  const std::byte* own = nullptr;
  for (std::size_t i = 0; i < from.senders.size(); ++i) {
    const std::span<const std::byte> block = answers.items(from.offsets[i], from.offsets[i + 1]);
    if (from.senders[i] == steps.rank()) {
      own = block.data();
    } else {
      steps.send(from.senders[i], block);
    }
  }

  owners.measure(back.layout);
  const bool staged = !owners.contiguous();
  for (const grouping::group& g : owners.groups()) {
    if (g.owner == steps.rank() || g.owner == grouping::nobody) continue;
    if (staged) {
      steps.borrow(g.owner, g.bytes);
    } else {
      steps.receive(g.owner, back.items(g.first, g.first + g.count));
    }
  }
  steps.step();

  auto borrowed = steps.borrowed().begin();
  for (const grouping::group& g : owners.groups()) {
    if (g.owner == steps.rank()) {
      owners.place(g, own);
    } else if (g.owner == grouping::nobody) {
      const std::span<std::byte> zeros = steps.scratch(g.bytes);
      std::ranges::fill(zeros, std::byte{});
      owners.place(g, zeros.data());
    } else {
      owners.place(g, staged ? *borrowed++ : nullptr);
    }
  }
  owners.gather(back.data, back.layout);
}

}  // namespace herald::detail
