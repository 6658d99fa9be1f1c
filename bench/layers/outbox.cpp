// Items that come in turn for several receivers, through an outbox and through a counting sort by hand.

#include <herald/outbox.hpp>

#include "layers/traffic.hpp"

namespace herald::bench::layers {

void outbox_contest(const contest& rules) {
  notifier n = rules.n;
  const traffic t{rules};
  if (t.width == 0) return;
  const auto for_each_item = [&](std::size_t round, auto visit) {
    for (std::size_t i = 0; i < t.width; ++i) {
      for (int m = 0; m < t.messages; ++m) visit(t.receivers[round][m], t.values[round][t.offsets[m] + i]);
    }
  };

  inbox<value> in;
  outbox<value> box;
  const auto with_outbox = [&](std::size_t round, bool verify) {
    for_each_item(round, [&](int to, value item) { box.push(to, item); });
    box.send(n, in);
    return !verify || t.was_delivered(round, in);
  };

  std::vector<std::size_t> next(n.size());
  std::vector<int> receivers;
  std::vector<std::size_t> offsets;
  std::vector<value> sorted(t.offsets.back());
  const auto by_hand = [&](std::size_t round, bool verify) {
    std::ranges::fill(next, 0);
    for_each_item(round, [&](int to, value) { ++next[to]; });
    receivers.clear();
    offsets.assign(1, 0);
    for (int to = 0; to < std::ssize(next); ++to) {
      if (next[to] == 0) continue;
      receivers.push_back(to);
      offsets.push_back(offsets.back() + std::exchange(next[to], offsets.back()));
    }
    for_each_item(round, [&](int to, value item) { sorted[next[to]++] = item; });
    n.notify_payloadv(receivers, sorted, offsets, in);
    return !verify || t.was_delivered(round, in);
  };

  rules.hold("neighbours", {{"outbox", false, with_outbox}, {"counting sort", true, by_hand}});
}

}  // namespace herald::bench::layers
