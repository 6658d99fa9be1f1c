#include "node/direct_copy.hpp"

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
    charge_simulated_time({.bytes_copied = static_cast<std::size_t>(copied)});
  }
  return true;
}

// How much of a block its receiver reads; the sender writes the rest. The end with fewer blocks does the
// work, and two ranks with nothing else to do share it. Otherwise fresh data is written: it may still be in
// its sender's cache, and the pages that the kernel has to pin are then an inbox's huge ones.
std::size_t read_share(std::size_t size, int senders_blocks, int receivers_blocks, bool fresh) {
  if (senders_blocks > receivers_blocks) return size;
  if (senders_blocks < receivers_blocks) return 0;
  return senders_blocks == 1 ? size / 2 : fresh ? 0 : size;
}

// Two copies of fresh data that stays in cache are quicker than the kernel's one.
constexpr std::size_t least_fresh_kernel_bytes = std::size_t{1} << 20;

// What a rank can tell the others in the second step.
constexpr agreement::flag kernel_refused = agreement::fault;
constexpr agreement::flag inbox_not_attached = agreement::retry;
constexpr agreement::flag blocks_are_left = agreement::rendezvous;

}  // namespace

direct_copy::direct_copy(node_steps& steps, stream& fallback)
    : steps_{steps},
      fallback_{fallback},
      least_bytes_{std::size_t(std::clamp(steps.size(), 2, 8)) * (16 << 10)},
      kernel_helps_{!runs_under_valgrind()},
      shared_inboxes_help_{kernel_helps_},
      proof_{mix(std::chrono::steady_clock::now().time_since_epoch().count(), getpid())},
      partners_(steps.size()),
      stores_(steps.size()) {}

void direct_copy::write_offers(transfers& data) {
  static const pid_t process = getpid();
  for (partner& peer : partners_) peer = {.identified = peer.identified};

  const auto same_peer = [](const auto& a, const auto& b) { return a.peer == b.peer; };
  const auto same_peer_or_data = [](const auto& a, const auto& b) {
    return a.peer == b.peer || a.data == b.data;
  };
  int blocks = 0;
  for (std::size_t i = 0; i < data.sends.size(); ++i) {
    auto& block = data.sends[i];
    if (matches_a_neighbour(data.sends, i, same_peer_or_data)) continue;
    partners_[block.peer].send = &block;
    if (block.size >= least_bytes_) ++blocks;
  }
  const std::size_t least_by_kernel = data.kind == data_kind::fresh ? least_fresh_kernel_bytes : least_bytes_;
  for (std::size_t i = 0; i < data.receives.size(); ++i) {
    auto& block = data.receives[i];
    if (matches_a_neighbour(data.receives, i, same_peer)) continue;
    const shared_place place = shared_inboxes_help_ ? find_shared_inbox(block.data) : shared_place{};
    if (!place.segment && !(kernel_helps_ && block.size >= least_by_kernel)) continue;
    partners_[block.peer].receive = &block;
    partners_[block.peer].own.shared_target = place;
    ++blocks;
  }
  if (data.meanwhile != nullptr && data.meanwhile->size >= least_bytes_) ++blocks;

  const auto has_block = [](const partner& peer) { return peer.send != nullptr || peer.receive != nullptr; };
  const std::size_t count = std::ranges::count_if(partners_, has_block);
  steps_.begin(count, count * sizeof(offer));
  for (int rank = 0; rank < steps_.size(); ++rank) {
    partner& peer = partners_[rank];
    if (!has_block(peer)) continue;
    peer.own = {peer.send != nullptr ? peer.send->data : nullptr,
                peer.receive != nullptr ? peer.receive->data : nullptr,
                peer.own.shared_target,
                &proof_,
                proof_,
                process,
                blocks};
    std::byte* const part = steps_.reserve(sizeof(offer));
    store(part, peer.own);
    steps_.address(rank, part, sizeof(offer));
  }
  steps_.publish({});
}

// Copies this rank's share of the blocks that both ends have offered, and forgets the other blocks.
void direct_copy::copy_share(partner& peer, offer theirs, bool fresh, agreement& outcome) {
  peer.answered = true;
  if (theirs.target == nullptr) peer.send = nullptr;
  if (theirs.source == nullptr) peer.receive = nullptr;

  // A sender with many receivers would copy for them one after another, while they could read side by side.
  const auto spare_sender = [this](const auto* block, const offer& sender, offer& receiver) {
    if (block != nullptr && block->size >= least_bytes_ && kernel_helps_ &&
        sender.blocks > 4 * receiver.blocks)
      receiver.shared_target = {};
  };
  spare_sender(peer.send, peer.own, theirs);
  spare_sender(peer.receive, theirs, peer.own);

  if (peer.send != nullptr && theirs.shared_target.segment) {
    std::byte* const target = inboxes_.attach(theirs.shared_target, peer.send->size);
    if (target != nullptr) {
      stores_[&peer - partners_.data()].copy(target, peer.send->data, peer.send->size);
      charge_simulated_time({.bytes_copied = peer.send->size});
    } else {
      outcome.set(inbox_not_attached);
    }
  }
  if (!copy_by_kernel(peer, theirs, fresh)) outcome.set(kernel_refused);
}

bool direct_copy::copy_by_kernel(partner& peer, const offer& theirs, bool fresh) {
  const auto* reading = peer.own.shared_target.segment ? nullptr : peer.receive;
  const auto* writing = theirs.shared_target.segment ? nullptr : peer.send;
  if (reading == nullptr && writing == nullptr) return true;
  if (!kernel_helps_) return false;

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

task direct_copy::move(transfers& data) {
  co_await steps_.grow_if_needed();
  write_offers(data);
  co_await steps_.wait_for_all();

  agreement offered;
  agreement outcome;
  std::size_t copied = 0;
  steps_.read(offered, [&](int sender, std::span<const std::byte> part, bool) {
    partner& peer = partners_[sender];
    copy_share(peer, load<offer>(part.data()), data.kind == data_kind::fresh, outcome);
    copied += (peer.send != nullptr ? 1 : 0) + (peer.receive != nullptr ? 1 : 0);
  });
  if (data.meanwhile != nullptr) data.meanwhile->run();
  if (copied < data.sends.size() + data.receives.size()) outcome.set(blocks_are_left);
  co_await steps_.agree(outcome);

  if (outcome.flags == 0) co_return;
  if (outcome.has(kernel_refused)) kernel_helps_ = false;
  if (outcome.has(inbox_not_attached)) shared_inboxes_help_ = false;
  if (outcome.flags == blocks_are_left) {
    for (const partner& peer : partners_) {
      if (peer.answered && peer.send != nullptr) peer.send->size = 0;
      if (peer.answered && peer.receive != nullptr) peer.receive->size = 0;
    }
    std::erase_if(data.sends, [](const auto& block) { return block.size == 0; });
    std::erase_if(data.receives, [](const auto& block) { return block.size == 0; });
  }
  co_await fallback_.move(data, outcome);
}

}  // namespace herald::detail
