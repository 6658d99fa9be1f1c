#pragma once

// Large blocks within a node, copied once. If a block's place is a shared inbox, its sender copies it there,
// unless that has many more to copy. Otherwise the kernel moves it from one process to the other.
//
// In one step the two ends of each block trade addresses; then they copy; a second step says that all is
// done, and its release and acquire hand the bytes over. If any copy is refused, as under a strict ptrace
// policy, all ranks hear of it in that step, stream their blocks instead, and never try that way again.

#include "node/shared_arena.hpp"
#include "node/stream.hpp"

#include <sys/types.h>

#include <vector>

namespace herald::detail {

template <class List, class Same>
bool matches_a_neighbour(const List& list, std::size_t i, Same same) {
  return (i > 0 && same(list[i - 1], list[i])) || (i + 1 < list.size() && same(list[i], list[i + 1]));
}

class direct_copy {
 public:
  direct_copy(node_steps& steps, stream& fallback);

  /// The smallest block that is worth the two steps, which take longer the more ranks there are.
  std::size_t least_bytes() const { return least_bytes_; }

  bool kernel_helps() const { return kernel_helps_; }
  bool shared_inboxes_help() const { return shared_inboxes_help_; }

  /// Like `stream::move`, to which it leaves the other blocks.
  task move(transfers& data);

 private:
  // What a rank tells one peer. Addresses are in its own process, and null if it has no such block.
  struct offer {
    const std::byte* source;
    std::byte* target;
    shared_place shared_target;
    const std::uint64_t* proof_address;
    std::uint64_t proof;
    pid_t process;
    int blocks;  // With all peers together.
  };

  struct partner {
    offer own;
    transfer<const std::byte>* send;
    transfer<std::byte>* receive;
    bool answered;
    bool identified;
  };

  void write_offers(transfers& data);
  void copy_share(partner& peer, offer theirs, bool fresh, agreement& outcome);
  bool copy_by_kernel(partner& peer, const offer& theirs, bool fresh);

  node_steps& steps_;
  stream& fallback_;
  std::size_t least_bytes_;
  bool kernel_helps_;
  bool shared_inboxes_help_;
  std::uint64_t proof_;
  std::vector<partner> partners_;      // One for each rank.
  std::vector<store_chooser> stores_;  // Likewise.
  attached_inboxes inboxes_;
};

}  // namespace herald::detail
