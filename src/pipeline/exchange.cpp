#include "pipeline/engine.hpp"

#include <array>

namespace herald::detail {
namespace {

constexpr std::array names{"notify", "notify_payload", "notify_payloadv"};

// With its senders known, a call needs only the agreement. That is `superset` with an exact callback.
[[gnu::noinline]] router& exact_router(engine& core) { return core.routers.get(algo::superset{}); }

task route_to_known(engine& core, router& exact, std::span<const int> senders) {
  const superset_callback list_senders = [senders](auto, auto&, std::vector<int>& listed) {
    listed.assign(senders.begin(), senders.end());
  };
  core.call.callback = &list_senders;
  co_await exact.route(core.call);
}

}  // namespace

terms terms_of(const call& input) {
  if (input.agreed != nullptr) return *input.agreed;
  return {names[static_cast<std::size_t>(input.kind)],
          {{{"element size", input.element_size}, {"width", input.width}}}};
}

task exchange(engine& core, job& work, router& chosen, const call& input, result out) {
  post& round = core.call;
  const auto kind = static_cast<std::uint64_t>(input.kind);
  core.begin(work, input.agreed != nullptr ? hash_text(work.agreed.operation) : kind, input.fault);
  core.departures.pack(input, core.link, round);

  const bool senders_known = input.known_senders != nullptr && !chosen.discovers_freely();
  const bool global = senders_known || !work.owner->choice.trusted;
  router& used = senders_known ? exact_router(core) : chosen;
  task routing = senders_known ? route_to_known(core, used, *input.known_senders) : used.route(round);
  co_await routing;
  if (!core.conclude(global)) [[unlikely]] {
    co_await core.refuse(work, used, global);
    co_return;
  }

  counters& tally = work.owner->tally;
  ++tally.calls;
  tally.messages += input.receivers.size();
  if (input.kind == call_kind::notify) {
    out.senders->clear();
    out.senders->reserve(round.incoming.size());
    for (const parcel& item : round.incoming) out.senders->push_back(item.label.from);
    tally.messages_received += round.incoming.size();
    co_return;
  }

  // The receivers and offsets have been read by now, but the values may still be needed.
  const bool aliased = contains(out.messages->memory(), input.values.data());
  if (aliased) out.messages->swap(core.spare);
  core.arrivals.place(round.incoming, input.element_size, input.alignment, *out.messages);
  if (round.agreed.has(verdict::bulk) || round.agreed.has(verdict::large)) co_await core.move_rest(used);
  if (aliased && core.spare.memory().size() > kept_scratch_bytes) core.spare = {};
  tally.bytes += input.values.size();
  tally.messages_received += out.messages->size();
  tally.bytes_received += out.messages->values().size();
}

task engine::move_rest(router& used) {
  input_lent = true;
  if (call.agreed.has(verdict::bulk)) {
    call.list_uncarried(arrivals.contents);
    co_await used.move(arrivals.contents);
    arrivals.open_late_tables();
  }
  if (call.agreed.has(verdict::large)) {
    arrivals.large.sends = departures.large;
    co_await used.move(arrivals.large);
  }
  input_lent = false;
}

}  // namespace herald::detail
