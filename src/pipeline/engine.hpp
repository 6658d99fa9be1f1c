#pragma once

#include "algorithms/table.hpp"
#include "pipeline/packer.hpp"
#include "pipeline/profile.hpp"
#include "pipeline/stall_watch.hpp"
#include "pipeline/unpacker.hpp"

#include <string_view>

namespace herald::detail {

/// The machinery of one communicator, which runs one job at a time, and the stages that all jobs share.
struct engine {
  /// Collective.
  explicit engine(MPI_Comm original) : link{original} {}

  /// Readies `call` for a round.
  void begin(const job& work, std::string_view fault) {
    const profile& owner = *work.owner;
    const auto& values = work.agreed.values;
    const std::uint64_t hash = mix(mix(owner.identity_hash ^ work.agreed.operation.hash, values[0].value),
                                   values[1].value * 0xd6e8feb86659fd93U + values[2].value);
    call.agreed = {.signature = static_cast<std::uint32_t>(hash)};
    call.outgoing.clear();
    call.incoming.clear();
    call.own.reset();
    call.inline_bytes = owner.settings.inline_bytes;
    call.callback = &owner.choice.callback;
    link.chunk_bytes = owner.settings.chunk_bytes;
    link.before_stage = owner.settings.before_stage ? &owner.settings.before_stage : nullptr;
    link.sent = &work.owner->tally;
    if (!fault.empty()) [[unlikely]]
      call.blame(std::string{fault});
  }

  /// After routing: puts the arrivals in their one order, and says whether the input was good.
  bool conclude(bool global) {
    if (call.own || call.incoming.size() > 1) order_arrivals();
    if (global) {
      ++link.round;
      call.previous = call.agreed;
    }
    return !call.agreed.has(verdict::fault);
  }

  void order_arrivals();

  /// After a round that ended in a fault: leaves nothing in flight, and fills in `work.error`.
  task refuse(job& work, router& used, bool global);

  /// Collective: gives every rank the same account of what went wrong.
  task explain(job& work);

  /// Moves what did not ride along to the places that `arrivals.place` chose.
  task move_rest(router& used);

  channel link;
  group control{link, 0};
  router_set routers{link};
  stall_watch stalls{control};
  post call;
  packer departures;
  unpacker arrivals;
  raw_inbox spare;          ///< Holds input that the output would overwrite.
  bool input_lent = false;  ///< MPI may be reading the caller's values.
};

/// The pipeline: validate, group by receiver, route, agree, lay out, move the bulk.
task exchange(engine& core, job& work, router& chosen, const call& input, result out);

terms terms_of(const call& input);

}  // namespace herald::detail
