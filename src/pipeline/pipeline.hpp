#pragma once

#include <herald/detail/call.hpp>

#include "node/algorithm_set.hpp"
#include "pipeline/notifier_state.hpp"
#include "pipeline/packer.hpp"
#include "pipeline/unpacker.hpp"

#include <string_view>

namespace herald::detail {

/// What the collectives keep between calls, for its memory.
struct collective_scratch {
  transfers blocks;  ///< Of the coming step. A borrowed block has no address yet.
  local_copy own;    ///< What this rank sends itself.
  std::vector<const std::byte*> borrowed;
  byte_buffer landing;
  byte_buffer workspace;
  std::vector<int> all_ranks;
  std::vector<int> senders;
  std::vector<std::span<const std::byte>> pieces;
};

/// The one path of every call, and of every step of a collective. It runs one at a time.
struct pipeline {
  pipeline(private_comm& on, const std::optional<topology>& hosts, const tuning& tuned)
      : comm{on}, algorithms{on, hosts, tuned} {}

  /// `pack()` lists `x.outgoing`. `deliver()` runs an algorithm. `place()` copies the eager data, and lists
  /// where the rest must go; it runs only once all ranks are known to have good input.
  template <class Pack, class Deliver, class Place>
  task run(call_state& state, std::string_view fault, Pack pack, Deliver deliver, Place place) {
    begin(state, fault);
    pack();
    measure_outgoing();
    return then(deliver(), [this, &state, place] {
      if (!conclude(state)) [[unlikely]]
        return reject(state);
      place();
      return (x.agreed.flags & (agreement::rendezvous | agreement::large)) != 0 ? finish_rendezvous()
                                                                                : task{};
    });
  }

  /// The notifier's three calls, on `run`.
  task run_sparse_call(call_state& state, const call& input, result out);

  void begin(const call_state& state, std::string_view fault) {
    const notifier_state& owner = *state.owner;
    const auto& values = state.arguments.values;
    const std::uint64_t hash = mix(mix(owner.identity_hash ^ state.arguments.operation.hash, values[0].value),
                                   values[1].value * 0xd6e8feb86659fd93U + values[2].value);
    x.agreed = {.signature = static_cast<std::uint32_t>(hash)};
    x.outgoing.clear();
    x.envelopes.clear();
    x.own.reset();
    x.inline_bytes = owner.settings.inline_bytes;
    x.callback = &owner.choice.callback;
    x.long_data.begin(state.global || !owner.choice.trusted ? tag::rendezvous : tag::trusted_rendezvous);
    comm.chunk_bytes = owner.settings.chunk_bytes;
    comm.before_stage = owner.settings.before_stage ? &owner.settings.before_stage : nullptr;
    comm.sent = &state.owner->tally;
    if (!fault.empty()) [[unlikely]]
      x.blame(std::string{fault});
  }

  /// Gives large scratch memory to the cache. The data of the call's envelopes goes with it.
  void release_scratch() {
    x.messages.release();
    if (x.long_data.node != nullptr) x.long_data.node->release_scratch();
    if (std::exchange(used_scratch, false)) release_buffers();
  }

  algorithm_base& algorithm_of(notifier_state& owner) {
    if (owner.chosen_in != this) [[unlikely]] {
      owner.chosen = &algorithms.get(owner.choice);
      owner.chosen_in = this;
    }
    return *owner.chosen;
  }

  /// The same, but a trusted superset is checked in a call that needs a global step.
  algorithm_base& algorithm_for(const call_state& state) {
    return state.global && state.owner->choice.trusted ? checked_superset() : algorithm_of(*state.owner);
  }
  algorithm_base& checked_superset();

  /// Points all that refers to the caller's values at a copy of them. Nothing has been lent.
  void rebase(std::span<const std::byte> values, const std::byte* copy);

  /// Collective: gives every rank the same account of what went wrong, in `state.error`.
  task explain(call_state& state);

  private_comm& comm;
  const group all{comm, 0};
  algorithm_set algorithms;
  exchange x{all};
  packer departures;
  unpacker arrivals;
  raw_inbox aliased_input;  ///< Holds input that the output would overwrite.
  bool used_scratch = false;
  collective_scratch collectives;

 private:
  void measure_outgoing() {
    std::size_t longest = 0;
    for (const envelope& item : x.outgoing) longest = std::max(longest, item.message_bytes);
    x.agreed.receivers = magnitude(x.outgoing.size());
    x.agreed.size = magnitude(longest);
  }

  /// Puts the envelopes in their one order, and says whether the input was good.
  bool conclude(const call_state& state) {
    if (x.own || x.envelopes.size() > 1) order_envelopes();
    if (state.global) {
      ++comm.global_steps;
      x.previous = x.agreed;
    }
    return !x.agreed.has(agreement::fault);
  }

  void order_envelopes();
  task finish_rendezvous();
  task reject(call_state& state);
  task wait_for_permission_to_lend();
  void release_buffers();
};

collective_arguments arguments_of(const call& input);

/// Whether a call's agreement must reach all ranks. Only the three plain calls trust a superset.
inline bool is_global(const notifier_state& owner, const call& input) {
  return !owner.choice.trusted || input.arguments != nullptr;
}

}  // namespace herald::detail
