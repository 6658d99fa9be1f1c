// The second half of an exchange: match the messages that arrive, and write the output.

#include "helpers/halo/arguments.hpp"
#include "helpers/halo/state.hpp"

#include <algorithm>
#include <cstring>

namespace herald::detail {
namespace {

/// Keeps the fault of this rank, or else of the lowest, so that the error does not depend on timing.
[[gnu::noinline]] void blame(halo_exchange& exchange, int rank, std::string cause) {
  if (exchange.envelope.signature == halo_envelope::fault) return;
  if (!exchange.cause.empty() && exchange.culprit < rank) return;
  exchange.culprit = rank;
  exchange.cause = std::move(cause);
}

}  // namespace

void halo_state::accept(halo_exchange& exchange, std::size_t from, const incoming_stream::message& message) {
  halo_neighbour& peer = neighbours[from];
  exchange.parts[from].awaited = false;
  exchange.parts[from].body = message.body;
  if (peer.rank != rank) peer.holder = &exchange;
  peer.out.heard_from_peer();
  prefetch_start<false>(message.body, peer.received(exchange.direction).size() * exchange.entry_bytes);

  const std::uint32_t theirs = message.envelope.signature;
  if (theirs == halo_envelope::fault) [[unlikely]] {
    blame(exchange, peer.rank, reinterpret_cast<const char*>(message.body));
  } else if (theirs != exchange.envelope.signature) [[unlikely]] {
    blame(exchange, peer.rank, difference(theirs, exchange.envelope.signature, rank));
  }
  if (!exchange.cause.empty() || exchange.abandoned || exchange.entry_bytes == 0)
    drop_message(exchange, from);
}

void halo_state::drop_message(halo_exchange& exchange, std::size_t from) {
  halo_neighbour& peer = neighbours[from];
  exchange.parts[from].body = nullptr;
  if (peer.holder != &exchange) return;
  peer.holder = nullptr;
  peer.in.release();
}

[[gnu::noinline]] void halo_state::set_aside(std::size_t from) {
  halo_exchange& holder = *neighbours[from].holder;
  halo_exchange::part& part = holder.parts[from];
  copy_bytes(part.set_aside.data(), part.body,
             neighbours[from].received(holder.direction).size() * holder.entry_bytes);
  drop_message(holder, from);
  part.body = part.set_aside.data();
}

void halo_state::use_message(halo_exchange& exchange, std::size_t from) {
  const index_list& entries = neighbours[from].received(exchange.direction);
  const std::byte* body = exchange.parts[from].body;
  for (const raw_halo_field& field : exchange.fields) {
    const std::size_t entry_bytes = field.element_size * field.width;
    if (exchange.direction == halo_direction::accumulate) {
      entries.fold(body, field, exchange.op);
    } else if (body != entries.as_block(field.output.data(), entry_bytes)) {
      entries.scatter(body, entry_bytes, field.output.data());
    }
    body += entries.size() * entry_bytes;
  }
  drop_message(exchange, from);
}

// Reads the stream from one neighbour up to the message of `exchange`. False if that has yet to come.
bool halo_state::receive(halo_exchange& exchange, std::size_t from, bool may_write) {
  halo_neighbour& peer = neighbours[from];
  incoming_stream::destination direct{exchange.envelope, {}};
  if (may_write && exchange.fields.size() == 1 && exchange.entry_bytes != 0) {
    std::byte* const block = peer.ghosts.as_block(exchange.fields[0].output.data(), exchange.entry_bytes);
    if (block != nullptr) direct.body = {block, peer.ghosts.size() * exchange.entry_bytes};
  }

  while (exchange.parts[from].awaited) {
    if (peer.holder != nullptr) set_aside(from);
    const incoming_stream::message* message = peer.in.peek(*this, direct);
    if (message == nullptr) return false;

    const std::uint32_t number = message->envelope.exchange;
    const auto awaits_it = [&](const auto& other) {
      return other->envelope.exchange == number && other->parts[from].awaited;
    };
    if (number == exchange.envelope.exchange) [[likely]] {
      accept(exchange, from, *message);
    } else if (static_cast<std::int32_t>(number - exchange.envelope.exchange) > 0) {
      blame(exchange, peer.rank, "the call differs between ranks: this rank sent nothing in it");
      exchange.parts[from].awaited = false;
    } else if (const auto earlier = std::ranges::find_if(exchanges_, awaits_it);
               earlier != exchanges_.end()) {
      accept(**earlier, from, *message);
    } else {
      peer.in.release();  // From a call in which this rank, unlike the sender, expected nothing.
    }
  }
  return true;
}

// Says what the exchange still waits for. Only a caller who stays to its end lets it write the output.
std::optional<waiting_for> halo_state::advance(halo_exchange& exchange, bool may_write) {
  // An accumulation waits for all messages: it has an order, and an error leaves its output as it was.
  may_write = may_write && exchange.direction == halo_direction::update;
  bool is_missing = false;
  bool asked_mpi = false;
  for (const std::size_t from : sources(exchange.direction)) {
    if (exchange.parts[from].awaited) {
      asked_mpi = asked_mpi || neighbours[from].in.is_receiving();
      is_missing = !receive(exchange, from, may_write) || is_missing;
    }
    if (may_write && exchange.parts[from].body != nullptr) use_message(exchange, from);
  }
  if (exchange.has_sends && !(is_missing && asked_mpi)) {
    exchange.has_sends = !std::ranges::all_of(exchange.parts, [](auto& part) { return part.sends.test(); });
    if (exchange.has_sends) return waiting_for::mpi;
  }
  if (!is_missing) return {};
  // MPI may just have yielded the core, so shared memory is then worth another look before yielding again.
  return asked_mpi ? waiting_for::mpi : for_shared_memory();
}

[[gnu::noinline]] std::vector<int> halo_state::missing_ranks(halo_exchange& exchange) {
  std::vector<int> missing;
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    if (exchange.parts[i].awaited || !exchange.parts[i].sends.test()) missing.push_back(neighbours[i].rank);
  }
  return missing;
}

// Once `advance` waits for nothing.
void halo_state::finish(halo_exchange& exchange) {
  for (const std::size_t from : sources(exchange.direction)) {
    if (exchange.parts[from].body == nullptr) continue;
    try {
      if (exchange.cause.empty() && !exchange.thrown && !exchange.abandoned) use_message(exchange, from);
    } catch (...) {
      exchange.thrown = std::current_exception();
    }
    drop_message(exchange, from);
  }
  exchange.state = halo_exchange::phase::finished;
  --in_flight_;
}

}  // namespace herald::detail
