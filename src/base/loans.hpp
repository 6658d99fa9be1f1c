#pragma once

#include "base/bytes.hpp"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace herald::detail {

/// A part of a rank's shared memory that inboxes can keep their values in. Senders then copy straight to the
/// final place, which spares the second copy. A block is free again when its inbox lets go of it.
class loans {
 public:
  /// Blocks start in the middle of a page. From its start, a user's copy to memory from malloc would be the
  /// slow one that `copy_bytes` avoids.
  static constexpr std::size_t alignment = page_bytes / 2;
  static constexpr std::size_t total_bytes = std::size_t{4} << 20;
  static constexpr std::size_t memory_bytes = total_bytes + page_bytes;

  loans() = default;
  /// `pages` is `memory_bytes` long. A loan keeps `owner` alive, since an inbox may outlive its communicator.
  loans(std::shared_ptr<std::byte> owner, std::byte* pages)
      : owner_{std::move(owner)}, first_{pages + alignment} {}

  /// Makes `held` a block of at least `size` bytes, unless there is no room.
  [[gnu::noinline]] bool lend(std::shared_ptr<std::byte>& held, std::size_t size) {
    // Dropping the weak pointer is an acquire, after the release by whichever thread dropped the loan.
    std::erase_if(lent_, [](const block& loan) { return loan.holder.expired(); });
    const auto is_held = [&](const block& loan) { return first_ + loan.start == held.get(); };
    if (const auto own = std::ranges::find_if(lent_, is_held); own != lent_.end() && own->size >= size)
      return true;

    // The first gap that fits, counting the block that is given up.
    std::size_t start = 0;
    auto next = lent_.begin();
    for (; next != lent_.end() && (is_held(*next) || next->start - start < size); ++next) {
      if (!is_held(*next)) start = next->start + next->size;
    }
    const std::size_t gap = (next != lent_.end() ? next->start : total_bytes) - start;
    if (gap < size) return false;

    held = {first_ + start, [keep = owner_](std::byte*) {}};
    lent_.insert(next, {start, std::min(gap, round_up(size + size / 4, page_bytes)), held});
    return true;
  }

 private:
  struct block {
    std::size_t start;
    std::size_t size;
    std::weak_ptr<std::byte> holder;
  };

  std::shared_ptr<std::byte> owner_;
  std::byte* first_ = nullptr;
  std::vector<block> lent_;  // By ascending start.
};

}  // namespace herald::detail
