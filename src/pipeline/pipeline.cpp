#include "pipeline/pipeline.hpp"

#include "pipeline/inbox_storage.hpp"

#include <algorithm>

namespace herald::detail {

[[gnu::noinline]] algorithm_base& pipeline::checked_superset() { return algorithms.get(algo::superset{}); }

[[gnu::hot, gnu::noinline]] void pipeline::order_envelopes() {
  std::vector<envelope>& arrived = x.envelopes;
  if (!std::ranges::is_sorted(arrived, {}, &envelope::from)) std::ranges::sort(arrived, {}, &envelope::from);
  if (x.own) arrived.insert(std::ranges::lower_bound(arrived, comm.rank, {}, &envelope::from), *x.own);
}

// Starting a call lends nothing, so that an exception before its first `test` finds the input free.
task pipeline::wait_for_permission_to_lend() {
  return until(comm, [this] { return x.long_data.may_lend; });
}

[[gnu::noinline]] task pipeline::finish_rendezvous() {
  used_scratch = true;
  co_await wait_for_permission_to_lend();
  co_await x.long_data.receive(x.agreed.has(agreement::on_node));
  arrivals.open_late_tables();
  if (x.agreed.has(agreement::large)) {
    x.long_data.go_on_to_large(arrivals.large);
    co_await x.long_data.receive(true);
  }
  co_await x.long_data.wait_sends();
}

// The envelopes arrive even in a call that fails, so each rank knows what data is on its way to it.
[[gnu::noinline]] task pipeline::reject(call_state& state) {
  state.failed = true;
  used_scratch = true;
  co_await wait_for_permission_to_lend();
  for (const envelope& item : x.envelopes) {
    if (item.from == comm.rank || x.long_data.goes_through_node(item.from)) continue;
    co_await x.long_data.discard(item.from, bytes_by_rendezvous(item));
  }
  co_await x.long_data.wait_sends();
  co_await explain(state);
}

void pipeline::rebase(std::span<const std::byte> values, const std::byte* copy) {
  const auto move = [&](auto& list) {
    for (auto& item : list) {
      if (contains(values, item.data)) item.data = copy + (item.data - values.data());
    }
  };
  std::span own{x.own ? &*x.own : nullptr, x.own ? 1U : 0U};
  move(own);
  move(x.outgoing);
  move(x.envelopes);
  move(x.long_data.sends);
  move(x.long_data.large_sends);
}

[[gnu::noinline]] void pipeline::release_buffers() {
  departures.release();
  arrivals.release();
  inbox_storage::trim(aliased_input);
}

}  // namespace herald::detail
