#pragma once

#include "base/transfers.hpp"
#include "node/node_steps.hpp"

#include <vector>

namespace herald::detail {

/// Moves data of any length through a node's step buffers, a piece in each step. Every byte is copied twice,
/// but stays in the cache between the copies.
class stream {
 public:
  explicit stream(node_steps& steps) : steps_{steps}, sources_(steps.size()) {}

  /// As many steps as the busiest rank needs. Merges the agreements, and spoils the lists.
  task move(transfers& data, agreement& agreed);

  /// The writing half, for a reader that does not know what is coming: `open`, then one `write_step` after
  /// another until all ranks have finished.
  void open(send_list& sends);
  void write_step(const agreement& own);

 private:
  // The transfers with one peer, as a single run of bytes.
  template <class Byte>
  struct cursor {
    transfer<Byte>* first = nullptr;
    std::size_t left = 0;

    /// Calls `copy(data, position, count)` for the parts of the next `size` bytes.
    template <class Copy>
    void advance(std::size_t size, Copy copy);
  };

  node_steps& steps_;
  std::vector<cursor<const std::byte>> targets_;  // Unfinished ones, by ascending peer.
  std::vector<cursor<std::byte>> sources_;        // One for each rank.
};

}  // namespace herald::detail
