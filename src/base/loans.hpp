#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace herald::detail {

/// Blocks of a rank's shared memory that an inbox can keep its values in. Senders then copy straight to the
/// final place, which spares the second copy. A block is free again when its inbox lets go of it.
class loans {
 public:
  static constexpr std::size_t block_bytes = std::size_t{2} << 20;
  static constexpr std::size_t block_alignment = 4096;
  static constexpr std::size_t blocks = 2;  ///< A result that is replaced is alive while the next one fills.

  /// A loan keeps `owner` alive, since an inbox may outlive its communicator.
  loans(const std::shared_ptr<std::byte>& owner, std::byte* first) {
    for (std::size_t i = 0; i < blocks; ++i) blocks_[i] = {first + i * block_bytes, [owner](std::byte*) {}};
  }

  /// Makes `held` one of the blocks, unless it is already or all are taken.
  bool lend(std::shared_ptr<std::byte>& held) const {
    for (const auto& block : blocks_) {
      if (block == held) return true;
    }
    for (const auto& block : blocks_) {
      if (block.use_count() > 1) continue;
      // Copying the pointer is an acquire, after the release by whichever thread dropped the last loan.
      held = block;
      return true;
    }
    return false;
  }

 private:
  std::array<std::shared_ptr<std::byte>, blocks> blocks_;
};

}  // namespace herald::detail
