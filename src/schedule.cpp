#include <herald/detail/schedule.hpp>

#include "base/fail.hpp"
#include "pipeline/context.hpp"

namespace herald::detail {
namespace {

constexpr std::size_t line = 64;

std::byte* aligned_room(byte_buffer& buffer, std::size_t size) {
  buffer.clear();
  std::byte* first = extend(buffer, size + line);
  return first + (-reinterpret_cast<std::uintptr_t>(first) % line);
}

// Room for every borrowed block, in case it has to be copied.
std::byte* landing_for(step_lists& lists) {
  std::size_t size = 0;
  for (const auto& block : lists.blocks.receives)
    size += block.data == nullptr ? round_up(block.size, line) : 0;
  return aligned_room(lists.landing, size);
}

// Takes the blocks that are here already, and lists the rest as bulk. `find` gives a block's content, or
// null if it is still to come. Shared memory is overwritten if anything is `moving` afterwards.
template <class Find>
void take_blocks(step_lists& lists, int rank, bool moving, Find find) {
  std::byte* landing = moving ? landing_for(lists) : nullptr;
  for (auto [peer, place, size] : lists.blocks.receives) {
    const std::byte* content = size > 0 ? find(peer, size) : nullptr;
    if (place == nullptr) {
      const bool stays = !moving || peer == rank;
      if (!stays) place = std::exchange(landing, landing + round_up(size, line));
      lists.borrowed.push_back(stays ? content : place);
      lists.bulk.read_at_once = true;
      if (stays) continue;
    }
    if (content == nullptr) {
      if (size > 0) lists.bulk.receives.push_back({peer, place, size});
    } else if (peer != rank) {
      copy_bytes(place, content, size);
    } else {
      lists.own = {content, place, size};
    }
  }
}

// Otherwise a rank's own block is copied last.
bool own_block_is_apart(const step_lists& lists) {
  const auto [from, to, size] = lists.own;
  return size != 0 && from != to && std::ranges::none_of(lists.bulk.sends, [&](const auto& block) {
           return overlap({block.data, block.size}, {lists.own.to, lists.own.size});
         });
}

[[noreturn]] void fail_schedule(const job& work) {
  fail(std::string{work.agreed.operation.text} +
       ": the blocks that arrived are not those that were expected");
}

task take_arrivals(engine& core, job& work, router& used, step_lists& lists) {
  const bool global = !work.owner->choice.trusted;
  if (!core.conclude(global)) [[unlikely]]
    return core.refuse(work, used, global);

  const post& round = core.call;
  const bool moving = round.agreed.has(verdict::bulk);
  auto next = round.incoming.begin();
  take_blocks(lists, core.link.rank, moving, [&](int peer, std::size_t size) {
    if (next == round.incoming.end() || next->label.from != peer || next->label.size != size)
      fail_schedule(work);
    const auto& [label, content] = *next++;
    return label.carried ? content : nullptr;
  });
  if (next != round.incoming.end()) fail_schedule(work);
  if (!moving) return {};
  round.list_uncarried(lists.bulk);
  if (own_block_is_apart(lists)) lists.bulk.meanwhile = &lists.own;
  return used.move(lists.bulk);
}

task routed_step(engine& core, job& work, router& used, step_lists& lists, std::string_view fault) {
  core.begin(work, fault);
  core.call.data = lists.single_copy ? data_kind::at_rest : data_kind::blocks;
  core.departures.large.clear();
  for (const auto& [peer, data, size] : lists.blocks.sends) {
    if (peer < 0 || peer >= core.link.size) continue;  // Only a rank at fault lists such a peer.
    const std::size_t sent = fault.empty() ? size : 0;
    core.call.add(core.link.rank, peer, {.size = sent, .bytes = sent, .messages = 1}, data);
  }
  return then(used.shortcut().route(core.call),
              [&core, &work, &used, &lists] { return take_arrivals(core, work, used, lists); });
}

task known_step(router& used, step_lists& lists, int rank) {
  const std::byte* own = nullptr;
  for (const auto& block : lists.blocks.sends) {
    if (block.peer == rank) {
      own = block.data;
    } else {
      lists.bulk.sends.push_back(block);
    }
  }
  take_blocks(lists, rank, true, [&](int peer, std::size_t) { return peer == rank ? own : nullptr; });
  return used.move(lists.bulk);
}

}  // namespace

schedule::schedule(notifier& n, const terms& agreed, std::string_view fault)
    : state_{*state_of(n)},
      terms_{agreed},
      fault_{fault},
      rank_{state_.home->rank},
      size_{state_.home->size} {
  state_.home->acquire();
  state_.home->steps.blocks.clear();
  state_.home->steps.single_copy = false;
  state_.home->steps.own = {};
  ++state_.tally.calls;
}

schedule::~schedule() {
  trim(state_.home->steps.landing);
  trim(state_.home->steps.scratch);
}

topology schedule::layout() const { return state_.chosen(*state_.home->core()).layout(); }

void schedule::send(int peer, std::span<const std::byte> block) {
  if (block.empty()) return;
  state_.home->steps.blocks.sends.push_back({peer, block.data(), block.size()});
  ++state_.tally.messages;
  state_.tally.bytes += block.size();
}

void schedule::receive(int peer, std::span<std::byte> block) {
  if (!block.empty()) expect(peer, block.data(), block.size());
}

void schedule::borrow(int peer, std::size_t bytes) { expect(peer, nullptr, bytes); }

void schedule::prefer_single_copy() { state_.home->steps.single_copy = true; }

void schedule::expect(int peer, std::byte* place, std::size_t bytes) {
  state_.home->steps.blocks.receives.push_back({peer, place, bytes});
  ++state_.tally.messages_received;
  state_.tally.bytes_received += bytes;
}

void schedule::step(bool bundle) {
  context& home = *state_.home;
  engine& core = *home.core();
  router& used = state_.chosen(core);
  step_lists& lists = home.steps;
  lists.bulk.clear();
  lists.borrowed.clear();

  // On one node a routed step costs no more than moving the data, and its blocks can be borrowed in place.
  const bool known = agreed_ && !bundle && state_.choice.name == "auto" && !used.layout().shares_memory();
  job work{&state_, terms_};
  home.run(work, [&] {
    return known ? known_step(used, lists, rank_) : routed_step(core, work, used, lists, fault_);
  });
  lists.own.run();
  lists.blocks.clear();
  agreed_ = true;
}

std::span<const std::byte* const> schedule::borrowed() const { return state_.home->steps.borrowed; }

std::span<std::byte> schedule::scratch(std::size_t bytes) {
  return {aligned_room(state_.home->steps.scratch, bytes), bytes};
}

}  // namespace herald::detail
