#include "node/direct_copy.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <chrono>

namespace herald::detail {
namespace {

// `call` is process_vm_readv or process_vm_writev. Either may stop early, and always does at 2 GiB.
bool copy_between(decltype(process_vm_readv)* call, pid_t process, const void* here, const void* there,
                  std::size_t begin, std::size_t end) {
  while (begin < end) {
    const auto rest = [&](const void* block) {
      return iovec{static_cast<std::byte*>(const_cast<void*>(block)) + begin, end - begin};
    };
    const iovec local = rest(here);
    const iovec remote = rest(there);
    const ssize_t copied = call(process, &local, 1, &remote, 1, 0);
    if (copied <= 0) return false;
    begin += copied;
  }
  return true;
}

// How much of a block its receiver reads; the sender writes the rest. The end with fewer blocks does the
// work, and two ranks with nothing else to do share it.
std::size_t read_share(std::size_t size, int senders_blocks, int receivers_blocks) {
  if (senders_blocks != 0 && receivers_blocks > senders_blocks) return 0;
  return receivers_blocks == 1 && senders_blocks == 1 ? size / 2 : size;
}

template <class List, class Same>
bool matches_a_neighbour(const List& list, std::size_t i, Same same) {
  return (i > 0 && same(list[i - 1], list[i])) || (i + 1 < list.size() && same(list[i], list[i + 1]));
}

}  // namespace

direct_copy::direct_copy(shared_stage& stage, int ranks, bool crowded)
    : stage_{stage},
      least_bytes_{std::size_t{crowded ? 128U : 32U} << 10},
      proof_{mix(std::chrono::steady_clock::now().time_since_epoch().count(), getpid())},
      partners_(ranks) {}

// Content for several readers stays in shared memory, where it is written once and read from the cache.
void direct_copy::hold_back_large(post& call) const {
  const auto same_content = [](const parcel& a, const parcel& b) { return a.content == b.content; };
  for (std::size_t i = 0; i < call.outgoing.size(); ++i) {
    record& label = call.outgoing[i].label;
    if (label.size < least_bytes_ || matches_a_neighbour(call.outgoing, i, same_content)) continue;
    label.carried = false;
    call.agreed.set(verdict::bulk);
  }
}

void direct_copy::list_offers(transfers& bulk) {
  static const pid_t process = getpid();
  for (partner& peer : partners_) peer = {.identified = peer.identified};

  const auto same_peer = [](const auto& a, const auto& b) { return a.peer == b.peer; };
  const auto same_peer_or_data = [](const auto& a, const auto& b) {
    return a.peer == b.peer || a.data == b.data;
  };
  int blocks = 0;
  for (std::size_t i = 0; i < bulk.sends.size(); ++i) {
    auto& block = bulk.sends[i];
    if (block.size < least_bytes_ || matches_a_neighbour(bulk.sends, i, same_peer_or_data)) continue;
    partners_[block.peer].send = &block;
    ++blocks;
  }
  for (std::size_t i = 0; i < bulk.receives.size(); ++i) {
    auto& block = bulk.receives[i];
    if (block.size < least_bytes_ || matches_a_neighbour(bulk.receives, i, same_peer)) continue;
    partners_[block.peer].receive = &block;
    ++blocks;
  }
  if (bulk.read_at_once) blocks = 0;

  outgoing_.clear();
  for (int rank = 0; rank < std::ssize(partners_); ++rank) {
    partner& peer = partners_[rank];
    if (peer.send == nullptr && peer.receive == nullptr) continue;
    peer.own = {peer.send != nullptr ? peer.send->data : nullptr,
                peer.receive != nullptr ? peer.receive->data : nullptr,
                &proof_,
                proof_,
                process,
                blocks};
    outgoing_.push_back({{.size = sizeof(offer), .carried = true, .via = rank},
                         reinterpret_cast<const std::byte*>(&peer.own)});
  }
}

// Copies this rank's share of the blocks that both ends have offered, and forgets the other blocks.
bool direct_copy::copy_share(partner& peer, const offer& theirs) {
  if (theirs.target == nullptr) peer.send = nullptr;
  if (theirs.source == nullptr) peer.receive = nullptr;
  if (peer.send == nullptr && peer.receive == nullptr) return true;

  // In another PID namespace, the peer's number would name a stranger.
  if (std::uint64_t seen = 0; !peer.identified) {
    peer.identified =
        copy_between(process_vm_readv, theirs.process, &seen, theirs.proof_address, 0, sizeof seen) &&
        seen == theirs.proof;
    if (!peer.identified) return false;
  }
  if (const auto* block = peer.receive) {
    const std::size_t share = read_share(block->size, theirs.blocks, peer.own.blocks);
    if (!copy_between(process_vm_readv, theirs.process, block->data, theirs.source, 0, share)) return false;
  }
  if (const auto* block = peer.send) {
    const std::size_t share = read_share(block->size, peer.own.blocks, theirs.blocks);
    return copy_between(process_vm_writev, theirs.process, block->data, theirs.target, share, block->size);
  }
  return true;
}

task direct_copy::copy_and_stream(transfers& bulk) {
  list_offers(bulk);
  incoming_.clear();
  verdict outcome;
  co_await stage_.exchange(outgoing_, incoming_, outcome, verdict::overflow);

  std::size_t copied = 0;
  for (const auto& [label, content] : incoming_) {
    partner& peer = partners_[label.from];
    if (!copy_share(peer, load<offer>(content))) outcome.set(verdict::fault);
    copied += (peer.send != nullptr ? 1 : 0) + (peer.receive != nullptr ? 1 : 0);
  }
  if (copied < bulk.sends.size() + bulk.receives.size()) outcome.set(verdict::bulk);
  co_await stage_.exchange({}, incoming_, outcome, verdict::overflow);

  if (outcome.has(verdict::fault)) {
    least_bytes_ = never;
  } else if (outcome.has(verdict::bulk)) {
    for (const parcel& item : incoming_) {
      const partner& peer = partners_[item.label.from];
      if (peer.send != nullptr) peer.send->size = 0;
      if (peer.receive != nullptr) peer.receive->size = 0;
    }
    std::erase_if(bulk.sends, [](const auto& block) { return block.size == 0; });
    std::erase_if(bulk.receives, [](const auto& block) { return block.size == 0; });
  } else {
    co_return;
  }
  co_await stage_.stream(bulk);
}

}  // namespace herald::detail
