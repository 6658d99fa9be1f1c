#pragma once

// Large blocks within a node, copied once. If a block's place is in shared memory, its sender copies it
// there; otherwise the kernel moves it from one process to the other.
//
// In one step the two ends of each block trade addresses; then they copy; a second step says that all is
// done, and its release and acquire hand the bytes over. If the kernel refuses any copy, as under a strict
// ptrace policy, all ranks hear of it in that step, stream their blocks instead, and never ask it again.

#include "shared/shared_stage.hpp"

#include <sys/types.h>

#include <vector>

namespace herald::detail {

template <class List, class Same>
bool matches_a_neighbour(const List& list, std::size_t i, Same same) {
  return (i > 0 && same(list[i - 1], list[i])) || (i + 1 < list.size() && same(list[i], list[i + 1]));
}

class direct_copy {
 public:
  /// `crowded`: ranks share cores, which makes the two extra steps dear.
  direct_copy(shared_stage& stage, std::span<std::byte> shared, int ranks, bool crowded);

  /// The smallest block that is worth the steps.
  std::size_t least_bytes() const { return least_bytes_; }
  bool kernel_helps() const { return kernel_helps_; }

  /// Like `shared_stage::stream`, to which it leaves the other blocks.
  task move(transfers& bulk);

 private:
  // What a rank tells one peer. Addresses are in its own process, and null if it has no such block.
  struct offer {
    const std::byte* source;
    std::byte* target;
    std::size_t shared_target;  // Where the target is in shared memory, or 0.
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

  void list_offers(transfers& bulk);
  bool copy_share(partner& peer, const offer& theirs, bool fresh);

  shared_stage& stage_;
  std::span<std::byte> shared_;
  std::size_t least_bytes_;
  std::size_t least_fresh_bytes_;
  bool kernel_helps_ = true;
  std::uint64_t proof_;
  std::vector<partner> partners_;  // One for each rank.
  std::vector<parcel> outgoing_;
  std::vector<parcel> incoming_;
};

}  // namespace herald::detail
