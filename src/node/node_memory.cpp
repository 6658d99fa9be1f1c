#include "node/node_memory.hpp"

namespace herald::detail {
namespace {

constexpr std::size_t most_relayed = std::size_t{64} << 10;

// Below it, pinning pages and two more steps cost more than a second copy.
constexpr std::size_t least_copied_by_kernel = std::size_t{128} << 10;

std::vector<int> members_of(const topology& nodes, int node) {
  std::vector<int> members(nodes.size_of(node));
  for (int index = 0; index < nodes.size_of(node); ++index) members[index] = nodes.member(node, index);
  return members;
}

// A single eager message is written bare, and marked so. The buffer tells its sender, and the entry its size.
bool goes_bare(const envelope& item) { return item.eager && item.is_single(); }

std::size_t part_size(const envelope& item) { return goes_bare(item) ? item.size : wire::size_of(item); }

bool repeats_data(const envelope* item, const envelope* first) {
  return item != first && item[-1].data == item->data && item[-1].size == item->size && goes_bare(item[-1]) &&
         goes_bare(*item);
}

}  // namespace

node_steps::shape node_memory::shape_of(const topology& nodes, int rank, bool oversubscribed_node) {
  return {nodes.index_of(rank), nodes.size_of(nodes.node_of(rank)), nodes.nodes() > 1, oversubscribed_node};
}

node_memory::node_memory(private_comm& comm, const topology& nodes, reusable_segment segment,
                         bool oversubscribed_node)
    : nodes_{nodes},
      here_{nodes.node_of(comm.rank)},
      segment_{std::move(segment)},
      steps_{comm, segment_.data(), shape_of(nodes, comm.rank, oversubscribed_node),
             members_of(nodes, here_)} {}

// Eager data is copied twice. By rendezvous it is copied once, but that takes two more steps.
[[gnu::noinline]] void node_memory::hold_back_long_data(exchange& x) const {
  std::size_t limit = SIZE_MAX;
  if (x.inline_bytes) {
    limit = *x.inline_bytes;
  } else if (x.long_data.kind == data_kind::fresh) {
    constexpr std::size_t long_data = 2048;
    std::size_t saved = 0;
    for (const envelope& item : x.outgoing)
      saved += item.size > long_data && reaches(item.to) ? item.size : 0;
    if (saved > 2 * direct_.least_bytes()) limit = long_data;
  } else if (x.long_data.kind == data_kind::at_rest && direct_.kernel_helps()) {
    limit = least_copied_by_kernel - 1;
  }
  if (nodes_.nodes() > 1) limit = std::min(limit, most_relayed);

  // Data for several readers is best written once, and read from the cache.
  const bool may_share = !x.inline_bytes && nodes_.nodes() == 1 && x.long_data.kind == data_kind::at_rest;
  const auto same = [](const envelope& a, const envelope& b) { return a.data == b.data; };
  for (std::size_t i = 0; i < x.outgoing.size(); ++i) {
    envelope& item = x.outgoing[i];
    if (item.size > limit && reaches(item.to) && !(may_share && matches_a_neighbour(x.outgoing, i, same)))
      x.send_by_rendezvous(item);
  }
}

void node_memory::write_envelopes(exchange& x) {
  envelope* const first = x.outgoing.data();
  envelope* const last = first + x.outgoing.size();
  const std::size_t available =
      steps_.room_beside(x.outgoing.size()) - x.outgoing.size() * wire::long_header_bytes;
  std::size_t room = 0;
  bool all_fit = true;
  for (envelope* item = first; item != last; ++item) {
    if (repeats_data(item, first)) continue;
    if (item->eager && room + step_buffers::room_for(part_size(*item)) > available && item->size > 0)
        [[unlikely]] {
      x.send_by_rendezvous(*item);
      all_fit = false;
    }
    room += step_buffers::room_for(part_size(*item));
  }

  steps_.begin(x.outgoing.size(), room);
  std::byte* part = nullptr;
  for (const envelope* item = first; item != last; ++item) {
    const std::size_t size = part_size(*item);
    if (!repeats_data(item, first)) {
      part = steps_.reserve(size);
      goes_bare(*item) ? steps_.fill(part, item->data, size) : void(wire::write(part, *item));
    }
    steps_.address(item->to, part, size, goes_bare(*item));
  }
  steps_.publish(x.agreed, !all_fit);
}

[[gnu::hot, gnu::flatten]] task node_memory::deliver(exchange& x) {
  x.long_data.node = this;
  choose_rendezvous(x);
  write_envelopes(x);
  return then(steps_.wait_for_all(), [this, &x] {
    steps_.read(x.agreed, [&](int sender, std::span<const std::byte> part, bool bare) {
      if (bare) {
        x.envelopes.emplace_back() = {.data = part.data(), .size = part.size(), .from = sender};
      } else {
        wire::read(part, x.envelopes);
      }
    });
    return task{};
  });
}

template <class Byte>
void node_memory::take_reached(const transfers& all, std::vector<transfer<Byte>> transfers::* direction) {
  const bool only_node = nodes_.nodes() == 1;
  for (const transfer<Byte>& item : all.*direction) {
    if (!reaches(item.peer)) continue;
    const bool is_long = only_node || (all.kind == data_kind::fresh && item.size >= direct_.least_bytes());
    ((is_long ? long_ : short_).*direction).push_back({nodes_.index_of(item.peer), item.data, item.size});
  }
}

// Among other nodes most moves have only short blocks, or those of collectives, whose trees do better without
// the two steps of a direct copy. So there the step for the short blocks tells whether any rank has long
// ones.
task node_memory::move(const transfers& all) {
  short_.clear();
  long_.clear();
  long_.kind = all.kind;
  long_.meanwhile = all.meanwhile;
  take_reached(all, &transfers::sends);
  take_reached(all, &transfers::receives);

  agreement anyone;
  if (nodes_.nodes() == 1 || !long_.sends.empty()) anyone.set(agreement::rendezvous);
  if (nodes_.nodes() > 1) co_await stream_.move(short_, anyone);
  if (anyone.has(agreement::rendezvous)) co_await direct_.move(long_);
}

aligned_memory node_memory::inbox_memory(std::size_t size) {
  return direct_.shared_inboxes_help() ? allocate_shared_inbox(size) : aligned_memory{};
}

}  // namespace herald::detail
