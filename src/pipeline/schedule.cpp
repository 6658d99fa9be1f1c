// The steps of collectives, as the pipeline runs them.

#include "pipeline/schedule.hpp"

#include "pipeline/communicator.hpp"

namespace herald::detail {
namespace {

// Where both ends know the blocks and all ranks have agreed, no envelope has to travel.
task deliver_known(exchange& x, const receive_list& expected) {
  for (envelope& item : x.outgoing) x.send_by_rendezvous(item);
  x.long_data.start_sends();
  for (const auto& block : expected) {
    if (block.peer != x.long_data.rank() && block.size > 0)
      x.envelopes.push_back({.size = block.size, .from = block.peer, .eager = false});
  }
  x.agreed.set(agreement::rendezvous);
  x.agreed.set(agreement::on_node);
  return {};
}

// Room for every borrowed block, in case it has to be copied.
std::byte* landing_for(collective_scratch& lists) {
  std::size_t size = 0;
  for (const auto& block : lists.blocks.receives)
    size += block.data == nullptr ? round_up(block.size, cache_line) : 0;
  return lists.landing.reset(size);
}

[[noreturn]] void fail_schedule(const call_state& state) {
  fail(state.arguments.operation.text, "the blocks that arrived are not those that were expected");
}

// Takes the eager blocks, and lists the others. Moving those may overwrite shared memory.
void place_blocks(exchange& x, collective_scratch& lists, const call_state& state) {
  const int rank = x.long_data.rank();
  const bool moving = x.agreed.has(agreement::rendezvous);
  std::byte* landing = moving ? landing_for(lists) : nullptr;
  auto next = x.envelopes.begin();
  for (auto [peer, place, size] : lists.blocks.receives) {
    const std::byte* data = nullptr;
    if (size > 0) {
      if (next == x.envelopes.end() || next->from != peer || next->size != size) fail_schedule(state);
      data = next->eager ? next->data : nullptr;
      ++next;
    }
    if (place == nullptr) {
      const bool stays = !moving || peer == rank;
      if (!stays) place = std::exchange(landing, landing + round_up(size, cache_line));
      lists.borrowed.push_back(stays ? data : place);
      if (stays) continue;
    }
    if (data == nullptr) {
      if (size > 0) x.long_data.receives.push_back({peer, place, size});
    } else if (peer != rank) {
      copy_bytes(place, data, size);
    } else {
      lists.own = {data, place, size};
    }
  }
  if (next != x.envelopes.end()) fail_schedule(state);

  // If it could spoil what is being sent, a rank's own block is copied last.
  const auto spoils = [&](const auto& sent) {
    return overlap({sent.data, sent.size}, {lists.own.to, lists.own.size});
  };
  if (moving && lists.own.from != lists.own.to && std::ranges::none_of(x.long_data.sends, spoils))
    x.long_data.meanwhile = &lists.own;
}

machine_layout layout_in(const pipeline& line, const notifier_state& owner) {
  const topology* nodes = owner.family != family::classic ? line.algorithms.node()->nodes() : nullptr;
  if (nodes == nullptr) return {};
  const bool even = nodes->in_blocks() && nodes->smallest_node() == nodes->largest_node();
  // Half an overflow area leaves room for the index and padding.
  const bool one_node = nodes->nodes() == 1 && nodes->largest_node() > 1;
  return {nodes->nodes(), even ? nodes->largest_node() : 0,
          one_node ? node_steps::large_overflow_bytes / 2 : 0};
}

}  // namespace

machine_layout layout_of(notifier_state& owner) { return layout_in(owner.home->drained(), owner); }
collective_scratch& scratch_of(notifier_state& owner) { return owner.home->drained().collectives; }
std::uint64_t call_number(const notifier_state& owner) { return owner.home->current()->comm.global_steps; }

schedule::schedule(notifier_state& owner, const collective_arguments& arguments, std::string_view fault)
    : owner_{owner},
      line_{owner.home->begin_blocking_call()},
      arguments_{arguments},
      fault_{fault},
      rank_{owner.home->rank},
      size_{owner.home->size} {
  collective_scratch& lists = line_.collectives;
  lists.blocks.clear();
  lists.own = {};
  ++owner.tally.calls;
}

schedule::~schedule() {
  line_.release_scratch();
  line_.collectives.landing.release();
  line_.collectives.workspace.release();
}

machine_layout schedule::layout() const { return layout_in(line_, owner_); }

void schedule::send(int peer, std::span<const std::byte> block) {
  if (block.empty()) return;
  line_.collectives.blocks.sends.push_back({peer, block.data(), block.size()});
  ++owner_.tally.messages;
  owner_.tally.bytes += block.size();
}

void schedule::receive(int peer, std::span<std::byte> block) {
  if (!block.empty()) expect(peer, block.data(), block.size());
}

void schedule::borrow(int peer, std::size_t bytes) { expect(peer, nullptr, bytes); }

void schedule::expect(int peer, std::byte* place, std::size_t bytes) {
  line_.collectives.blocks.receives.push_back({peer, place, bytes});
  ++owner_.tally.messages_received;
  owner_.tally.bytes_received += bytes;
}

[[gnu::hot, gnu::flatten]] void schedule::step(bool bundle) {
  collective_scratch& lists = line_.collectives;
  exchange& x = line_.x;
  if (past_first_step_) line_.release_scratch();
  lists.borrowed.clear();

  // On one node, envelopes cost no more than moving the data, and eager blocks can be borrowed in place.
  const bool known =
      past_first_step_ && !bundle && owner_.family == family::automatic && !layout().shares_memory();
  call_state state{&owner_, arguments_, !known};
  const auto pack = [&] {
    x.long_data.kind = kind_;
    for (const auto& [peer, data, size] : lists.blocks.sends) x.add(peer, data, size);
    if (owner_.recorded != nullptr) [[unlikely]]
      owner_.recorded->add_step(lists.blocks, x.agreed.has(agreement::fault));
  };
  const auto deliver = [&] {
    return known ? deliver_known(x, lists.blocks.receives) : line_.algorithm_for(state).deliver(x);
  };
  owner_.home->run(
      state, [&] { return line_.run(state, fault_, pack, deliver, [&] { place_blocks(x, lists, state); }); });
  lists.own.run();
  lists.blocks.clear();
  past_first_step_ = true;
}

std::span<const std::byte* const> schedule::borrowed() const { return line_.collectives.borrowed; }

std::span<std::byte> schedule::scratch(std::size_t bytes) {
  return {line_.collectives.workspace.reset(std::max<std::size_t>(bytes, 1)), bytes};
}

}  // namespace herald::detail
