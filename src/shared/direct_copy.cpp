#include "shared/direct_copy.hpp"

#include <herald/detail/hash.hpp>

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
// work, and two ranks with nothing else to do share it. Otherwise fresh data is written: it may still be in
// its sender's cache, and the pages that the kernel has to pin are then an inbox's huge ones.
std::size_t read_share(std::size_t size, int senders_blocks, int receivers_blocks, bool fresh) {
  if (senders_blocks == 0 || senders_blocks > receivers_blocks) return size;
  if (senders_blocks < receivers_blocks) return 0;
  return senders_blocks == 1 ? size / 2 : fresh ? 0 : size;
}

// Linux maps 64 KiB at a fault when reading, but only one page when writing.
void map_pages(const volatile std::byte* memory, std::size_t size) {
  for (std::size_t at = 0; at < size; at += std::size_t{64} << 10) {
    [[maybe_unused]] const std::byte touched = memory[at];
  }
}

}  // namespace

direct_copy::direct_copy(shared_stage& stage, std::span<std::byte> shared, int ranks, bool crowded)
    : stage_{stage},
      shared_{shared},
      least_bytes_{std::size_t{crowded ? 128U : 32U} << 10},
      // Two copies of data that stays in cache are quicker than the kernel's one.
      least_fresh_bytes_{crowded ? least_bytes_ : std::size_t{1} << 20},
      proof_{mix(std::chrono::steady_clock::now().time_since_epoch().count(), getpid())},
      partners_(ranks) {}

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
    if (matches_a_neighbour(bulk.sends, i, same_peer_or_data)) continue;
    partners_[block.peer].send = &block;
    if (block.size >= least_bytes_) ++blocks;
  }
  for (std::size_t i = 0; i < bulk.receives.size(); ++i) {
    auto& block = bulk.receives[i];
    const bool by_kernel = kernel_helps_ && block.size >= (bulk.fresh ? least_fresh_bytes_ : least_bytes_);
    if (!(by_kernel || contains(shared_, block.data)) || matches_a_neighbour(bulk.receives, i, same_peer))
      continue;
    partners_[block.peer].receive = &block;
    ++blocks;
  }
  if (bulk.meanwhile != nullptr && bulk.meanwhile->size >= least_bytes_) ++blocks;
  if (bulk.read_at_once) blocks = 0;

  outgoing_.clear();
  for (int rank = 0; rank < std::ssize(partners_); ++rank) {
    partner& peer = partners_[rank];
    if (peer.send == nullptr && peer.receive == nullptr) continue;
    std::byte* target = peer.receive != nullptr ? peer.receive->data : nullptr;
    peer.own = {peer.send != nullptr ? peer.send->data : nullptr,
                target,
                contains(shared_, target) ? static_cast<std::size_t>(target - shared_.data()) : 0,
                &proof_,
                proof_,
                process,
                blocks};
    outgoing_.push_back({{.size = sizeof(offer), .carried = true, .via = rank},
                         reinterpret_cast<const std::byte*>(&peer.own)});
  }
}

// Copies this rank's share of the blocks that both ends have offered, and forgets the other blocks.
bool direct_copy::copy_share(partner& peer, const offer& theirs, bool fresh) {
  if (theirs.target == nullptr) peer.send = nullptr;
  if (theirs.source == nullptr) peer.receive = nullptr;
  if (peer.send != nullptr && theirs.shared_target != 0) {
    map_pages(&shared_[theirs.shared_target], peer.send->size);
    copy_bytes(&shared_[theirs.shared_target], peer.send->data, peer.send->size);
  }
  const auto* reading = peer.own.shared_target == 0 ? peer.receive : nullptr;
  const auto* writing = theirs.shared_target == 0 ? peer.send : nullptr;
  if (reading == nullptr && writing == nullptr) return true;

  // In another PID namespace, the peer's number would name a stranger.
  if (std::uint64_t seen = 0; !peer.identified) {
    peer.identified =
        copy_between(process_vm_readv, theirs.process, &seen, theirs.proof_address, 0, sizeof seen) &&
        seen == theirs.proof;
    if (!peer.identified) return false;
  }
  if (const auto* block = reading) {
    const std::size_t share = read_share(block->size, theirs.blocks, peer.own.blocks, fresh);
    if (!copy_between(process_vm_readv, theirs.process, block->data, theirs.source, 0, share)) return false;
  }
  if (const auto* block = writing) {
    const std::size_t share = read_share(block->size, peer.own.blocks, theirs.blocks, fresh);
    return copy_between(process_vm_writev, theirs.process, block->data, theirs.target, share, block->size);
  }
  return true;
}

task direct_copy::move(transfers& bulk) {
  list_offers(bulk);
  incoming_.clear();
  verdict outcome;
  co_await stage_.exchange(outgoing_, incoming_, outcome);

  std::size_t copied = 0;
  for (const auto& [label, content] : incoming_) {
    partner& peer = partners_[label.from];
    if (!copy_share(peer, load<offer>(content), bulk.fresh)) outcome.set(verdict::fault);
    copied += (peer.send != nullptr ? 1 : 0) + (peer.receive != nullptr ? 1 : 0);
  }
  if (bulk.meanwhile != nullptr) bulk.meanwhile->run();
  if (copied < bulk.sends.size() + bulk.receives.size()) outcome.set(verdict::bulk);
  co_await stage_.exchange({}, incoming_, outcome);

  if (outcome.has(verdict::fault)) {
    kernel_helps_ = false;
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
  co_await stage_.stream(bulk, outcome);
}

}  // namespace herald::detail
