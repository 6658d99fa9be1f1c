#include <herald/route.hpp>

#include "base/grouping.hpp"
#include "base/offsets.hpp"
#include "helpers/transfer.hpp"

#include <algorithm>
#include <numeric>
#include <string>

namespace herald {

using detail::grouping;
using std::to_string;

namespace {

std::string owners_fault(std::span<const int> owners, int ranks) {
  const auto bad = std::ranges::find_if(
      owners, [ranks](int owner) { return owner != route::drop && (owner < 0 || owner >= ranks); });
  if (bad == owners.end()) return {};
  return "owner " + to_string(*bad) + " of item " + to_string(bad - owners.begin()) +
         " is out of range for " + to_string(ranks) + " ranks";
}

std::string width_fault(const detail::call& input, std::size_t items, std::size_t results,
                        const detail::output& out) {
  const std::size_t values = input.values.size() / input.element_size;
  const std::size_t most_values = std::numeric_limits<std::ptrdiff_t>::max() / input.element_size;
  if (input.width > most_values / std::max({items, results, std::size_t{1}})) {
    return "width " + to_string(input.width) + " is too large";
  }
  if (values != items * input.width) {
    return to_string(values) + " values do not make " + to_string(items) + " items of width " +
           to_string(input.width);
  }
  if (out.resize == nullptr && out.memory.size() != results * input.width * input.element_size) {
    return "the result has room for " + to_string(out.memory.size() / input.element_size) + " values, not " +
           to_string(results * input.width);
  }
  return {};
}

}  // namespace

struct route::plan {
  notifier n;
  std::uint64_t number = 0;  // Tells routes apart, in case ranks use different ones in one call.
  grouping owners;
  std::vector<int> receivers;
  detail::raw_inbox counts;  // Its offsets are rewritten to count items.
  detail::buffer<std::size_t> lengths;
  detail::buffer<std::size_t> result_lengths;
  detail::byte_buffer waiting;

  detail::collective_arguments arguments_of(detail::operation_name operation,
                                            const detail::call& input) const {
    // A binding may know more of the type than its size.
    const detail::collective_arguments::argument type =
        input.arguments != nullptr
            ? input.arguments->values[0]
            : detail::collective_arguments::argument{"element size", input.element_size};
    return {operation, {{type, {"width", input.width}, {"route", number}}}};
  }

  void transfer(detail::schedule& steps, direction way, detail::item_array<const std::byte> in,
                detail::item_array<std::byte> out) {
    const auto send = way == direction::forward ? detail::send_forward : detail::send_back;
    send(steps, owners, {counts.senders(), counts.offsets()}, in, out);
  }

  void name_senders(direction way, std::span<int> senders) const {
    if (way == direction::reverse) return owners.list_owners(senders, drop);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      std::fill(senders.begin() + counts.offsets()[i], senders.begin() + counts.offsets()[i + 1],
                counts.senders()[i]);
    }
  }
};

route::route(const notifier& n, std::span<const int> owners) try : plan_{std::make_shared<plan>(plan{n})} {
  plan& p = *plan_;
  p.owners.assign(owners, n.size());

  std::string fault;
  p.receivers.reserve(p.owners.groups().size());
  for (const grouping::group& g : p.owners.groups()) {
    if (g.owner == grouping::nobody) {
      fault = owners_fault(owners, n.size());
    } else {
      p.receivers.push_back(g.owner);
      *p.lengths.extend(1) = g.count;
    }
  }

  detail::call announcement = detail::payload_call(p.receivers, p.lengths, 1);
  announcement.fault = fault;
  constexpr detail::collective_arguments arguments{"route"};
  announcement.arguments = &arguments;
  detail::run(p.n, announcement, {.messages = &p.counts});
  p.number = detail::call_number(*detail::state_of(n));
  const auto* counts = reinterpret_cast<const std::size_t*>(p.counts.values().data());
  std::partial_sum(counts, counts + p.counts.size(), p.counts.offsets().begin() + 1);
} catch (const std::bad_alloc&) {
  detail::end_job_for_memory("route");
}

void route::move(direction way, const detail::call& input, const detail::output& out) const try {
  plan& p = *plan_;
  const std::size_t values = results(way) * input.width;
  const std::size_t old_values = out.memory.size() / input.element_size;

  // A failed call must change neither input nor result. So a vector that has to grow is cut back again, one
  // that has to shrink does so last, and a result that aliases the input waits elsewhere.
  const bool aliased = detail::overlap(input.values, out.memory);
  const bool grows = !aliased && out.resize != nullptr && values > old_values;
  std::string fault = width_fault(input, inputs(way), results(way), out);
  std::byte* result = out.memory.data();
  try {
    if (fault.empty() && aliased) result = p.waiting.reset(values * input.element_size);
    if (fault.empty() && grows) result = out.resize(out.vector, values).data();
  } catch (const std::bad_alloc&) {
    fault = "no memory for a result of " + to_string(values) + " values";
  }

  try {
    const bool is_forward = way == direction::forward;
    detail::schedule steps{
        *detail::state_of(p.n),
        is_forward ? p.arguments_of("route::forward", input) : p.arguments_of("route::reverse", input),
        fault};
    if (!fault.empty()) steps.step();  // Throws.
    const detail::item_layout layout{input.width * input.element_size};
    p.transfer(steps, way, {input.values.data(), layout}, {result, layout});
  } catch (const error&) {
    if (grows) out.resize(out.vector, old_values);
    p.waiting.release();
    throw;
  }
  const std::span<std::byte> sized = out.resize != nullptr ? out.resize(out.vector, values) : out.memory;
  if (aliased) detail::copy_bytes(sized.data(), result, sized.size());
  p.waiting.release();
} catch (const std::bad_alloc&) {
  detail::end_job_for_memory("route");
}

void route::move(direction way, const detail::call& input, detail::raw_inbox& out) const try {
  plan& p = *plan_;
  const std::string fault =
      detail::offsets_fault(input.offsets, input.values.size() / input.element_size, inputs(way), "items");
  const bool is_forward = way == direction::forward;
  detail::schedule steps{
      *detail::state_of(p.n),
      is_forward ? p.arguments_of("route::forwardv", input) : p.arguments_of("route::reversev", input),
      fault};
  if (!fault.empty()) steps.step();  // Throws.

  // The lengths go first, as items of their own.
  p.lengths.reset(inputs(way));
  p.result_lengths.reset(results(way));
  for (std::size_t i = 0; i < p.lengths.size(); ++i) p.lengths[i] = input.offsets[i + 1] - input.offsets[i];
  const detail::item_layout one_length{sizeof(std::size_t)};
  p.transfer(steps, way, {detail::bytes_of(p.lengths).data(), one_length},
             {detail::writable_bytes_of(p.result_lengths).data(), one_length});

  const bool aliased = out.holds(input.values.data()) || out.holds(input.offsets.data());
  detail::raw_inbox waiting;
  detail::raw_inbox& result = aliased ? waiting : out;
  const std::size_t values = std::reduce(p.result_lengths.begin(), p.result_lengths.end());
  result.reset(results(way), values * input.element_size, input.alignment);
  result.offsets()[0] = 0;
  std::partial_sum(p.result_lengths.begin(), p.result_lengths.end(), result.offsets().begin() + 1);
  p.name_senders(way, result.senders());

  p.transfer(steps, way, {input.values.data(), {input.element_size, input.offsets}},
             {result.values().data(), {input.element_size, result.offsets()}});
  if (aliased) out.swap(waiting);
  p.lengths.release();
  p.result_lengths.release();
} catch (const std::bad_alloc&) {
  detail::end_job_for_memory("route");
}

std::size_t route::size() const { return plan_->owners.size(); }
std::size_t route::arrivals() const { return plan_->counts.offsets().back(); }
std::span<const int> route::receivers() const { return plan_->receivers; }
std::span<const int> route::senders() const { return plan_->counts.senders(); }
std::span<const std::size_t> route::arrival_offsets() const { return plan_->counts.offsets(); }

}  // namespace herald
