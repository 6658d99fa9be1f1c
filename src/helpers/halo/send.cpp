// The first half of an exchange: check the input, and send it.

#include "helpers/halo/arguments.hpp"
#include "helpers/halo/state.hpp"

#include <algorithm>
#include <bit>

namespace herald::detail {
namespace {

void pack(const halo_exchange& exchange, const index_list& entries, std::byte* body,
          store_kind stores = store_kind::cached) {
  if (exchange.envelope.signature == halo_envelope::fault) [[unlikely]] {
    std::fill_n(body, halo_envelope::fault_bytes, std::byte{});
    exchange.cause.copy(reinterpret_cast<char*>(body), halo_envelope::fault_bytes - 1);
    return;
  }
  for (const raw_halo_field& field : exchange.fields) {
    const std::size_t entry_bytes = field.element_size * field.width;
    entries.gather(field.input.data(), entry_bytes, body, stores);
    body += entries.size() * entry_bytes;
  }
}

/// Stops borrowing from the call.
[[gnu::noinline]] void keep_arguments(halo_exchange& exchange, const halo_call& input) {
  exchange.own_fields.assign(input.fields.begin(), input.fields.end());
  exchange.fields = exchange.own_fields;
  const halo_operation& operation = input.operation;
  if (operation.move_to == nullptr) return;
  if (exchange.own_op.size() < operation.size || exchange.own_op.alignment() < operation.alignment) {
    exchange.own_op = {std::max(operation.size, exchange.own_op.size()),
                       std::max(operation.alignment, exchange.own_op.alignment())};
  }
  try {
    operation.move_to(operation.op, exchange.own_op.data());
    exchange.op = exchange.own_op.data();
    exchange.destroy_op = operation.destroy;
  } catch (...) {
    exchange.thrown = std::current_exception();
    exchange.cause = "moving the operation threw an exception";
  }
}

}  // namespace

void halo_state::list_neighbours() {
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    for (const halo_direction way : {halo_direction::update, halo_direction::accumulate}) {
      if (neighbours[i].sent(way).empty()) continue;
      targets_[static_cast<int>(way)].push_back(i);
      sent_entries_[static_cast<int>(way)] += neighbours[i].sent(way).size();
      (way == halo_direction::update ? receivers : senders).push_back(neighbours[i].rank);
    }
  }
}

halo_exchange& halo_state::unused_exchange() {
  if (abandoned_ != 0) advance_all();
  for (const auto& exchange : exchanges_) {
    if (exchange->state == halo_exchange::phase::unused) return *exchange;
  }
  halo_exchange& fresh = *exchanges_.emplace_back(std::make_unique<halo_exchange>());
  fresh.parts.resize(neighbours.size());
  reserve(fresh);
  return fresh;
}

// Whether a message needs a buffer depends on timing, so each gets one. Pages that stay untouched cost
// nothing.
[[gnu::noinline]] void halo_state::reserve(halo_exchange& exchange) {
  exchange.reserved_entry_bytes = exchange.entry_bytes;
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    halo_neighbour& peer = neighbours[i];
    const std::size_t bytes = std::max(std::max(peer.owned.size(), peer.ghosts.size()) * exchange.entry_bytes,
                                       halo_envelope::fault_bytes);
    room_in(exchange.parts[i].sending, outgoing_stream::headroom + bytes);
    if (peer.rank == rank) continue;
    room_in(exchange.parts[i].set_aside, bytes);
    peer.in.expect(*this, bytes);
    exchange.parts[i].sends.reserve(body_layout::most_messages(bytes, chunk_bytes));
  }
}

// One segment holds the rings to all neighbours on the node, as the system has few segments to give.
[[gnu::noinline]] void halo_state::grow_rings(std::size_t entry_bytes) {
  if (std::ranges::any_of(neighbours, &halo_neighbour::shares_memory) && !claim_segment()) return;
  ring_entry_bytes_ = entry_bytes;
  const auto shape_for = [&](const halo_neighbour& peer) {
    return ring_shape::for_bodies_of(std::max(peer.owned.size(), peer.ghosts.size()) * entry_bytes);
  };
  std::size_t bytes = 0;
  for (const halo_neighbour& peer : neighbours) bytes += peer.shares_memory ? shape_for(peer).bytes() : 0;
  if (bytes == 0) return;

  constexpr std::size_t most_idle_bytes = std::size_t{1} << 20;
  const bool is_small = bytes <= most_idle_bytes;
  // Untouched pages cost nothing, and with few sizes a spare is likely to fit.
  reusable_segment made =
      reusable_segment::create(is_small ? std::bit_ceil(std::max(bytes, most_idle_bytes / 16)) : bytes);
  if (made && !is_small) made.use_only_once();
  const auto segment = made ? std::make_shared<reusable_segment>(std::move(made)) : nullptr;
  std::size_t offset = 0;
  for (halo_neighbour& peer : neighbours) {
    if (!peer.shares_memory) continue;
    peer.out.replace_ring(segment, offset, shape_for(peer));
    offset += shape_for(peer).bytes();
  }
}

void halo_state::send(halo_exchange& exchange, std::size_t to, bool blocking, counters& tally) {
  halo_neighbour& peer = neighbours[to];
  const index_list& entries = peer.sent(exchange.direction);
  const bool is_fault = exchange.envelope.signature == halo_envelope::fault;
  const std::size_t bytes = is_fault ? halo_envelope::fault_bytes : entries.size() * exchange.entry_bytes;

  std::byte* slot = peer.out.slot();
  if (slot == nullptr && blocking && in_flight_ == 1 && peer.out.has_reader()) {
    const auto poll = [&] {
      slot = peer.out.slot();
      return slot == nullptr ? std::optional{for_shared_memory()} : std::nullopt;
    };
    wait_until(name_of(exchange.direction), poll, [&] { return std::vector{peer.rank}; });
  }
  if (slot != nullptr) {
    peer.stores.write(bytes, [&](store_kind kind) {
      if (kind == store_kind::cached) prefetch_start<true>(slot, bytes);
      pack(exchange, entries, slot, kind);
    });
    peer.out.publish(exchange.envelope);
    return;
  }

  // A blocking call may lend its input.
  const std::byte* body = blocking && !is_fault && exchange.fields.size() == 1
                              ? entries.as_block(exchange.fields[0].input.data(), exchange.entry_bytes)
                              : nullptr;
  std::byte* const buffer = exchange.parts[to].sending.data();
  if (body == nullptr) {
    pack(exchange, entries, buffer + outgoing_stream::headroom);
    body = buffer + outgoing_stream::headroom;
  }
  if (peer.rank != rank) {
    peer.out.send(*this, exchange.envelope, {body, bytes}, buffer, exchange.parts[to].sends, tally);
    exchange.has_sends = true;
  } else {
    accept(exchange, to, {exchange.envelope, body});
  }
}

halo_exchange& halo_state::begin(const halo_call& input, bool blocking) {
  halo_exchange& exchange = unused_exchange();
  exchange.state = halo_exchange::phase::in_flight;
  ++in_flight_;
  exchange.direction = input.direction;
  exchange.fields = input.fields;
  exchange.op = input.operation.op;
  exchange.culprit = rank;
  if (std::string fault = fault_in(input, owned_count, ghost_count); !fault.empty()) exchange.cause = fault;
  if (!blocking) keep_arguments(exchange, input);

  const bool is_fault = !exchange.cause.empty();
  exchange.envelope = {++started_, is_fault ? halo_envelope::fault : signature_of(input)};
  exchange.entry_bytes = 0;
  for (const raw_halo_field& field : input.fields) {
    exchange.entry_bytes += is_fault ? 0 : field.element_size * field.width;
  }
  if (exchange.entry_bytes > exchange.reserved_entry_bytes) reserve(exchange);
  if (exchange.entry_bytes > ring_entry_bytes_) grow_rings(exchange.entry_bytes);

  for (const std::size_t from : sources(input.direction)) exchange.parts[from].awaited = true;
  const auto way = static_cast<int>(input.direction);
  counters tally{.calls = 1,
                 .messages = targets_[way].size(),
                 .bytes = sent_entries_[way] * exchange.entry_bytes,
                 .messages_received = targets_[1 - way].size(),
                 .bytes_received = sent_entries_[1 - way] * exchange.entry_bytes};
  for (const std::size_t to : targets(input.direction)) send(exchange, to, blocking, tally);
  for (const std::size_t from : sources(input.direction)) {
    if (neighbours[from].rank != rank) neighbours[from].in.prepare(*this);
  }
  count(tally);
  return exchange;
}

}  // namespace herald::detail
