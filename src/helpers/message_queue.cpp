// A run is a series of rounds that all ranks take together. In each, a rank handles what it sent to
// itself, sends the rest of its outbox, and handles what arrives, in inbox order. A producer starts its next
// round when one message is full, and a rank whose producer has returned starts it at once. Neither depends
// on timing, so no handler's turn does.
//
// A rank votes for another round if it is still producing or sends anything in this one. A round without a
// vote delivers nothing, so no handler runs and nothing is left. The votes travel with the agreement, and a
// round costs one call.
//
// A failure takes the place of its rank's next round, in which all others meet it.

#include <herald/detail/bytes.hpp>
#include <herald/detail/raw_queue.hpp>
#include <herald/error.hpp>

#include "base/aligned_memory.hpp"
#include "base/fail.hpp"
#include "helpers/thrown.hpp"
#include "pipeline/inbox_storage.hpp"

#include <algorithm>
#include <exception>

namespace herald::detail {
namespace {

constexpr operation_name run_name{"message_queue::run"};

/// A handler may send to its own rank until an item from another one stops it, so that must get its turn.
constexpr int most_own_passes = 16;

/// A round in which all ranks send to one, or one to all, moves about this much.
constexpr std::size_t most_round_bytes = std::size_t{16} << 20;

/// Long enough to hide the cost of a round, and short enough to stay in the cache.
std::size_t default_buffer_bytes(int ranks) {
  return std::clamp<std::size_t>(most_round_bytes / ranks, 256, std::size_t{64} << 10);
}

}  // namespace

struct raw_queue::state {
  notifier n;
  item_type item;
  std::size_t buffer_bytes;
  collective_arguments arguments;
  int rank = n.rank();
  int ranks = n.size();
  raw_inbox arrived{};
  aligned_memory own{};  // The items from this rank that are being handled.

  const handler* handle = nullptr;  // Set during a run.
  bool producing = false;           // The producer has not returned.
  bool handling = false;
  std::exception_ptr failure{};  // Set once all ranks know that the run has failed.
};

raw_queue::raw_queue(const notifier& n, const item_type& item, std::size_t buffer_bytes)
    : outbox_{item.size, item.alignment},
      state_{
          new state{n, item, buffer_bytes != 0 ? buffer_bytes : default_buffer_bytes(n.size()),
                    collective_arguments{run_name, {{{"item size", item.size}, {"item type", item.tag}}}}}} {
  outbox_.limit_room(state_->buffer_bytes);
}

raw_queue::raw_queue(raw_queue&&) noexcept = default;
raw_queue& raw_queue::operator=(raw_queue&&) noexcept = default;
raw_queue::~raw_queue() = default;

void raw_queue::run(const producer& produce, const handler& handle, std::string_view fault) {
  if (state_ == nullptr) throw error{"herald: message_queue::run: the queue was moved from"};
  state& s = *state_;
  if (s.handle != nullptr) throw error{"herald: message_queue::run: the queue is running already"};

  const auto finish = [&] {
    if (s.own.is_large()) s.own = {};
    inbox_storage::trim(s.arrived);
    s.handle = nullptr;
    s.failure = nullptr;
    s.producing = s.handling = false;
  };
  s.handle = &handle;
  try {
    if (!fault.empty()) deliver(s.arrived, fault);
    run_rounds(produce);
  } catch (...) {
    finish();
    throw;
  }
  finish();
}

void raw_queue::run_rounds(const producer& produce) {
  state& s = *state_;
  s.producing = true;
  outbox_.limit_room(s.buffer_bytes);
  try {
    produce();
  } catch (...) {
    stop_others("its producer");
    throw;
  }
  if (s.failure) std::rethrow_exception(s.failure);

  s.producing = false;
  outbox_.limit_room(SIZE_MAX);
  while (round()) {
  }
}

void raw_queue::send(int receiver, const void* item) {
  if (state_ == nullptr || state_->handle == nullptr)
    throw error{"herald: message_queue::send: only the producer and the handler of a run may send"};
  state& s = *state_;
  if (s.failure) std::rethrow_exception(s.failure);

  copy_bytes(outbox_.extend(receiver, s.item.size), item, s.item.size);
  if (receiver < 0 || receiver >= s.ranks) {
    raw_inbox unused;  // A handler may be reading the other.
    deliver(unused, {});
  } else if (!s.handling && outbox_.message_to(receiver).size() >= s.buffer_bytes) {
    // Handlers never wait for room, as the round that would make it has to wait for them.
    outbox_.limit_room(SIZE_MAX);
    round();
    outbox_.limit_room(s.buffer_bytes);
  }
}

/// Returns whether another round must follow.
bool raw_queue::round() {
  state& s = *state_;
  handle_own();
  const bool more = deliver(s.arrived, {});

  const std::span<const std::byte> items = s.arrived.values();
  const std::span<const std::size_t> offsets = s.arrived.offsets();
  for (std::size_t i = 0; i < s.arrived.size(); ++i) {
    const std::size_t count = offsets[i + 1] - offsets[i];
    if (count != 0)
      call_handler(s.arrived.senders()[i], items.subspan(offsets[i] * s.item.size, count * s.item.size));
  }
  return more;
}

/// What a rank sends to itself needs no round.
void raw_queue::handle_own() {
  state& s = *state_;
  for (int pass = 0; pass < most_own_passes; ++pass) {
    const std::span<const std::byte> items = outbox_.message_to(s.rank);
    if (items.empty()) return;
    if (items.size() > s.own.size())
      s.own = collectively(run_name.text,
                           [&] { return aligned_memory{items.size() + items.size() / 2, s.item.alignment}; });
    copy_bytes(s.own.data(), items.data(), items.size());
    outbox_.rewind(s.rank);
    call_handler(s.rank, {s.own.data(), items.size()});
  }
}

void raw_queue::call_handler(int sender, std::span<const std::byte> items) {
  state& s = *state_;
  s.handling = true;
  try {
    (*s.handle)(sender, items);
  } catch (...) {
    stop_others("its handler");
    throw;
  }
  if (s.failure) std::rethrow_exception(s.failure);
  s.handling = false;
}

/// The collective part of a round. Returns whether any rank voted for another.
bool raw_queue::deliver(raw_inbox& arrived, std::string_view fault) {
  state& s = *state_;
  const auto has_items = [&](int receiver) { return !outbox_.message_to(receiver).empty(); };
  call input{.fault = fault,
             .arguments = &s.arguments,
             .vote = s.producing || std::ranges::any_of(outbox_.receivers(), has_items)};
  bool any_vote = false;
  try {
    outbox_.send(s.n, input, {.messages = &arrived, .any_vote = &any_vote});
  } catch (...) {
    outbox_.clear();
    s.failure = std::current_exception();
    throw;
  }
  return any_vote;
}

/// Makes the next round fail on every rank, for the exception that is being handled.
void raw_queue::stop_others(const char* culprit) {
  state& s = *state_;
  if (s.failure) return;
  outbox_.clear();
  try {
    deliver(s.arrived, collectively(run_name.text, [&] { return describe_thrown(culprit); }));
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): this rank's own exception says more.
  }
  s.failure = std::current_exception();
}

}  // namespace herald::detail
