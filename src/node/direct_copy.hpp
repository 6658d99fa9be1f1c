#pragma once

// Large blocks within a node, copied once: the kernel moves them from one process to the other.
//
// In one step the two ends of each block trade addresses; then they copy; a second step says that all is
// done. If the kernel refuses any copy, as under a strict ptrace policy, all ranks hear of it in that step,
// stream their blocks through shared memory instead, and never ask again.

#include "algorithms/post.hpp"
#include "node/shared_stage.hpp"

#include <sys/types.h>

#include <vector>

namespace herald::detail {

class direct_copy {
 public:
  /// `crowded`: ranks share cores, which makes the two extra steps dear.
  direct_copy(shared_stage& stage, int ranks, bool crowded);

  /// Before routing: keeps the content that is better copied directly from riding along.
  void hold_back(post& call) const {
    if (call.single_copy && call.agreed.size >= magnitude(least_bytes_)) [[unlikely]]
      hold_back_large(call);
  }

  /// Like `shared_stage::stream`, to which it leaves the other blocks.
  task move(transfers& bulk) { return least_bytes_ == never ? stage_.stream(bulk) : copy_and_stream(bulk); }

 private:
  static constexpr std::size_t never = SIZE_MAX;

  // What a rank tells one peer. Addresses are in its own process, and null if it has no such block.
  struct offer {
    const std::byte* source;
    std::byte* target;
    const std::uint64_t* proof_address;
    std::uint64_t proof;
    pid_t process;
    int blocks;  // With all peers together, or 0 if it wants to do its own reading.
  };

  struct partner {
    offer own;
    transfer<const std::byte>* send;
    transfer<std::byte>* receive;
    bool identified;
  };

  void hold_back_large(post& call) const;
  task copy_and_stream(transfers& bulk);
  void list_offers(transfers& bulk);
  bool copy_share(partner& peer, const offer& theirs);

  shared_stage& stage_;
  std::size_t least_bytes_;
  std::uint64_t proof_;
  std::vector<partner> partners_;  // One for each rank.
  std::vector<parcel> outgoing_;
  std::vector<parcel> incoming_;
};

}  // namespace herald::detail
