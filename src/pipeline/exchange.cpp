#include "pipeline/engine.hpp"

#include <algorithm>
#include <array>

namespace herald::detail {
namespace {

constexpr std::array<operation_name, 3> names{"notify", "notify_payload", "notify_payloadv"};

// With its senders known, a call needs only the agreement. That is `superset` with an exact callback.
[[gnu::noinline]] router& exact_router(engine& core) { return core.routers.get(algo::superset{}); }

[[gnu::noinline]] task route_to_known(engine& core, router& exact, std::span<const int> senders) {
  const superset_callback name_senders = [senders](auto, auto&, std::vector<int>& listed) {
    listed.assign(senders.begin(), senders.end());
  };
  core.call.callback = &name_senders;
  co_await exact.route(core.call);
}

void list_senders(const post& round, std::vector<int>& senders) {
  senders.resize(round.incoming.size());
  std::ranges::transform(round.incoming, senders.begin(), [](const parcel& item) { return item.label.from; });
}

[[gnu::hot]] task deliver(engine& core, job& work, router& used, bool global, const call& input, result out) {
  if (!core.conclude(global)) [[unlikely]]
    return core.refuse(work, used, global);

  const post& round = core.call;
  counters& tally = work.owner->tally;
  ++tally.calls;
  tally.messages += input.receivers.size();
  if (input.kind == call_kind::notify) {
    list_senders(round, *out.senders);
    tally.messages_received += round.incoming.size();
    return {};
  }

  // The receivers and offsets have been read by now, but the values may still be needed.
  raw_inbox& messages = *out.messages;
  const bool aliased = messages.holds(input.values.data());
  if (aliased) messages.swap(core.spare);
  std::span<const parcel> incoming = round.incoming;
  if (input.known_senders != nullptr) incoming = core.arrivals.rearrange(incoming, *input.known_senders);
  core.arrivals.place(incoming, input.element_size, input.alignment, messages,
                      round.agreed.has(verdict::bulk) ? used.lender() : nullptr);
  if (input.pieces.empty()) tally.bytes += input.values.size();
  for (const auto piece : input.pieces) tally.bytes += piece.size();
  tally.messages_received += messages.size();
  tally.bytes_received += messages.values().size();
  return aliased || round.agreed.has(verdict::bulk) || round.agreed.has(verdict::large) ? core.move_rest(used)
                                                                                        : task{};
}

}  // namespace

terms terms_of(const call& input) {
  if (input.agreed != nullptr) return *input.agreed;
  return {names[static_cast<std::size_t>(input.kind)],
          {{{"element size", input.element_size}, {"width", input.width}}}};
}

[[gnu::hot, gnu::flatten]] task exchange(engine& core, job& work, router& chosen, const call& input,
                                         result out) {
  core.begin(work, input.fault);
  core.call.data = input.single_copy ? data_kind::at_rest : data_kind::fresh;
  core.departures.pack(input, core.link, core.call);

  const bool senders_known = input.known_senders != nullptr && !chosen.discovers_freely();
  const bool global = senders_known || !work.owner->choice.trusted;
  router& used = senders_known ? exact_router(core) : chosen;
  return then(
      senders_known ? route_to_known(core, used, *input.known_senders) : used.shortcut().route(core.call),
      [&core, &work, &used, global, &input, out] { return deliver(core, work, used, global, input, out); });
}

[[gnu::hot, gnu::noinline]] void engine::order_arrivals() {
  const auto sender = [](const parcel& item) { return item.label.from; };
  std::vector<parcel>& incoming = call.incoming;
  if (!std::ranges::is_sorted(incoming, {}, sender)) std::ranges::sort(incoming, {}, sender);
  if (call.own) incoming.insert(std::ranges::lower_bound(incoming, link.rank, {}, sender), *call.own);
}

[[gnu::noinline]] task engine::move_rest(router& used) {
  // `start` itself lends MPI nothing, so that an exception before the first `test` finds the input free.
  if (!link.blocking) co_await link.pause();
  input_lent = true;
  if (call.agreed.has(verdict::bulk)) {
    call.list_uncarried(arrivals.contents);
    arrivals.contents.fresh = call.data == data_kind::fresh;
    co_await used.move(arrivals.contents);
    arrivals.open_late_tables();
  }
  if (call.agreed.has(verdict::large)) {
    arrivals.large.sends = departures.large;
    co_await used.move(arrivals.large);
  }
  input_lent = false;
  if (spare.capacity() > kept_scratch_bytes) spare = {};
}

}  // namespace herald::detail
