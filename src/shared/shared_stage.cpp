#include "shared/shared_stage.hpp"

#include "base/records.hpp"
#include "base/until.hpp"

namespace herald::detail {
namespace {

// Small enough that a piece is still in cache when it is read, and that a reader copies one piece while
// the writer fills the next.
constexpr std::size_t stream_step_bytes = std::size_t{256} << 10;

constexpr int before_dozing = 200;  // Attempts: a tenth of a millisecond, at the least.

bool same_content(const parcel& a, const parcel& b) {
  return a.content == b.content && a.label.size == b.label.size && a.label.carried && b.label.carried;
}

template <class Lane>
bool same_bytes(const Lane& a, const Lane& b) {
  return a.first->data == b.first->data && a.left == b.left && a.first->size == a.left &&
         b.first->size == b.left;
}

}  // namespace

void shared_stage::pin_parcels(std::span<parcel> outgoing, verdict& own) {
  const std::size_t available = boards_.content_room(outgoing.size());
  std::size_t room = 0;
  for (std::size_t i = 0; i < outgoing.size(); ++i) {
    record& label = outgoing[i].label;
    if (!label.carried || (i > 0 && same_content(outgoing[i - 1], outgoing[i]))) continue;
    if (boards::room_for(label.size) <= available - room) {
      room += boards::room_for(label.size);
    } else {
      label.carried = false;
      own.set(verdict::bulk);
    }
  }

  boards_.begin(outgoing.size(), room);
  std::byte* copy = nullptr;
  for (std::size_t i = 0; i < outgoing.size(); ++i) {
    const auto& [label, content] = outgoing[i];
    if (label.carried && (i == 0 || !same_content(outgoing[i - 1], outgoing[i]))) {
      copy = boards_.reserve(label.size);
      copy_bytes(copy, content, label.size);
    }
    boards_.pin(label.via, label, copy);
  }
}

bool shared_stage::arrive_soon(int& attempts) {
  if (boards_.all_published()) return true;
  obstacle_ = cores_ == cores::shared_with_nodes ? waiting_for::this_core : boards_.obstacle();

  // Ranks in step arrive within a few transfers of a cache line, which even a non-blocking call waits for.
  if (obstacle_ == waiting_for::other_core && boards_.all_publish_within(256)) return true;

  // On a shared core they arrive within a turn or two, which costs no one any work.
  while (cores_ == cores::shared && !waiter_.blocking && obstacle_ == waiting_for::this_core &&
         attempts < 2) {
    ++attempts;
    sched_yield();
    if (boards_.all_published()) return true;
  }

  // A rank that only yields still takes its turns. One that sleeps leaves them to those with work to do, and
  // lets an idle core take over some of that. It gives up after one long sleep, as MPI may need its progress.
  if (cores_ == cores::own || !waiter_.blocking || attempts > before_dozing) return false;
  if (attempts++ < before_dozing) return false;
  while (boards_.doze()) {
    if (boards_.all_published()) return true;
  }
  return false;
}

void shared_stage::publish(const verdict& own, bool unfinished) {
  boards_.publish(own, unfinished);
  if (cores_ != cores::own) boards_.wake_dozers();
}

task shared_stage::wait_for_all() {
  if (cores_ == cores::own && boards_.all_publish_within(64)) return {};
  // Among other nodes, most waits span a trip through the network.
  const bool doze_at_once = cores_ == cores::shared_with_nodes && !waiter_.mpi_is_busy;
  return until(
      waiter_,
      [this, attempts = doze_at_once ? before_dozing : 0]() mutable { return arrive_soon(attempts); },
      [this] { return obstacle_; });
}

task shared_stage::exchange(std::span<parcel> outgoing, std::vector<parcel>& incoming, verdict& agreed) {
  waiter_.stage();
  pin_parcels(outgoing, agreed);
  publish(agreed, false);
  return then(wait_for_all(), [this, &incoming, &agreed] {
    waiter_.stage();
    boards_.read(agreed, [&](int sender, const record& label, const std::byte* content) {
      parcel& item = incoming.emplace_back();
      item.label = label;
      item.label.from = sender;
      item.content = content;
    });
    return task{};
  });
}

// Pins one bundle of records for each reader. Returns how many parcels found room.
std::size_t shared_stage::pin_bundles(std::span<const parcel> outgoing) {
  std::ranges::fill(bundles_, transfer<std::byte>{});
  std::size_t count = 0;
  std::size_t readers = 0;
  std::size_t room = 0;
  for (; count < outgoing.size() && room + 2 * most_relayed <= boards_.content_room(0); ++count) {
    std::size_t& size = bundles_[outgoing[count].label.via].size;
    readers += size == 0 ? 1 : 0;
    room -= boards::room_for(size);
    size += wire_size(outgoing[count].label);
    room += boards::room_for(size);
  }

  boards_.begin(readers, room);
  for (int reader = 0; reader < boards_.size(); ++reader) {
    auto& bundle = bundles_[reader];
    if (bundle.size == 0) continue;
    bundle.data = boards_.reserve(bundle.size);
    boards_.pin(reader, {.size = bundle.size}, bundle.data);
  }
  for (const auto& [label, content] : outgoing.first(count)) {
    std::byte*& place = bundles_[label.via].data;
    place = write_record(place, label, content);
  }
  return count;
}

void shared_stage::hand_in(std::span<const parcel> outgoing, const verdict& own) {
  waiter_.stage();
  pin_bundles(outgoing);
  publish(own, false);
}

task shared_stage::relay(std::span<const parcel> outgoing, std::vector<parcel>& incoming, verdict& agreed) {
  spilled_.clear();
  for (;;) {
    waiter_.stage();
    outgoing = outgoing.subspan(pin_bundles(outgoing));
    publish(agreed, !outgoing.empty());
    co_await wait_for_all();
    waiter_.stage();
    arrived_.clear();
    const auto take = [&](int, const record& label, const std::byte* bundle) {
      arrived_.emplace_back(bundle, label.size);
    };
    if (!boards_.read(agreed, take)) break;
    for (const auto bundle : arrived_) append(spilled_, bundle.data(), bundle.size());
  }
  list_records(spilled_, incoming);
  for (const auto bundle : arrived_) list_records(bundle, incoming);
}

template <class Byte>
template <class Copy>
void shared_stage::lane<Byte>::advance(std::size_t size, Copy copy) {
  left -= size;
  for (std::size_t done = 0; done < size;) {
    const std::size_t part = std::min(size - done, first->size);
    copy(first->data, done, part);
    done += part;
    first->data += part;
    first->size -= part;
    if (first->size == 0) ++first;
  }
}

// Gives every target an equal share of the step. Returns whether anything is left.
bool shared_stage::pin_pieces() {
  std::size_t distinct = 0;
  for (std::size_t i = 0; i < targets_.size(); ++i)
    distinct += i == 0 || !same_bytes(targets_[i - 1], targets_[i]);
  const std::size_t share = std::max<std::size_t>(stream_step_bytes / std::max<std::size_t>(distinct, 1), 64);

  boards_.begin(targets_.size(), targets_.empty() ? 0 : stream_step_bytes);
  std::byte* piece = nullptr;
  bool repeats = false;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    auto& target = targets_[i];
    const bool shared =
        std::exchange(repeats, i + 1 < targets_.size() && same_bytes(target, targets_[i + 1]));
    const std::size_t size = std::min(target.left, share);
    if (!shared) piece = boards_.reserve(size);
    boards_.pin(target.first->peer, {.size = size}, piece);
    target.advance(size, [&](const std::byte* data, std::size_t at, std::size_t count) {
      if (!shared) copy_bytes(piece + at, data, count);
    });
  }
  std::erase_if(targets_, [](const auto& target) { return target.left == 0; });
  return !targets_.empty();
}

task shared_stage::stream(transfers& bulk, verdict& agreed) {
  for (auto& send : bulk.sends) {
    if (targets_.empty() || targets_.back().first->peer != send.peer) targets_.push_back({&send});
    targets_.back().left += send.size;
  }
  std::ranges::sort(targets_, {}, [](const auto& target) { return target.first->peer; });
  for (auto& receive : bulk.receives) {
    auto& source = sources_[receive.peer];
    if (source.left == 0) source.first = &receive;
    source.left += receive.size;
  }

  for (bool unfinished = true; unfinished;) {
    waiter_.stage();
    publish(agreed, pin_pieces());
    co_await wait_for_all();
    waiter_.stage();
    unfinished = boards_.read(agreed, [&](int sender, const record& label, const std::byte* piece) {
      sources_[sender].advance(label.size, [&](std::byte* data, std::size_t at, std::size_t count) {
        copy_bytes(data, piece + at, count);
      });
    });
  }
}

}  // namespace herald::detail
