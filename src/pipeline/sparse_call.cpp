// notify, notify_payload and notify_payloadv, as the pipeline runs them.

#include "pipeline/pipeline.hpp"
#include "pipeline/recording.hpp"

#include <algorithm>
#include <array>

namespace herald::detail {
namespace {

constexpr std::array<operation_name, 3> call_names{"notify", "notify_payload", "notify_payloadv"};

// With its senders known, a call needs only the agreement. That is `superset` with an exact callback.
[[gnu::noinline]] task deliver_from_known(pipeline& line, std::span<const int> senders) {
  const superset_callback name_senders = [senders](auto, auto&, std::vector<int>& listed) {
    listed.assign(senders.begin(), senders.end());
  };
  line.x.callback = &name_senders;
  co_await line.checked_superset().deliver(line.x);
}

void place_result(pipeline& line, notifier_state& owner, const call& input, result out) {
  exchange& x = line.x;
  counters& tally = owner.tally;
  ++tally.calls;
  tally.messages += input.receivers.size();
  owner.latest_inline_bytes = x.inline_bytes;
  if (out.any_vote != nullptr) *out.any_vote = x.agreed.has(agreement::vote);
  if (input.kind == call_kind::notify) {
    out.senders->resize(x.envelopes.size());
    std::ranges::transform(x.envelopes, out.senders->begin(), &envelope::from);
    tally.messages_received += x.envelopes.size();
    return;
  }

  // The receivers and offsets have been read by now, but the values may still be needed.
  raw_inbox& messages = *out.messages;
  if (messages.holds(input.values.data())) {
    messages.swap(line.aliased_input);
    line.used_scratch = true;
  }
  std::span<const envelope> arrived = x.envelopes;
  if (input.known_senders != nullptr) arrived = line.arrivals.rearrange(arrived, *input.known_senders);
  line.arrivals.place(arrived, input.element_size, input.alignment, messages, x.long_data);
  if (input.pieces.empty()) tally.bytes += input.values.size();
  for (const auto piece : input.pieces) tally.bytes += piece.size();
  tally.messages_received += messages.size();
  tally.bytes_received += messages.values().size();
}

}  // namespace

collective_arguments arguments_of(const call& input) {
  if (input.arguments != nullptr) return *input.arguments;
  return {call_names[static_cast<std::size_t>(input.kind)],
          {{{"element size", input.element_size}, {"width", input.width}}}};
}

[[gnu::hot, gnu::flatten]] task pipeline::run_sparse_call(call_state& state, const call& input, result out) {
  const auto pack = [&] {
    if (input.vote) x.agreed.set(agreement::vote);
    x.long_data.kind = input.single_copy ? data_kind::at_rest : data_kind::fresh;
    used_scratch |= departures.pack(input, comm.size, x);
    if (state.owner->recorded != nullptr) [[unlikely]]
      state.owner->recorded->add_call(input, x.agreed.has(agreement::fault));
  };
  const auto deliver = [&] {
    if (input.known_senders != nullptr && state.owner->family == family::classic)
      return deliver_from_known(*this, *input.known_senders);
    return algorithm_for(state).deliver(x);
  };
  return run(state, input.fault, pack, deliver,
             [this, &state, &input, out] { place_result(*this, *state.owner, input, out); });
}

}  // namespace herald::detail
