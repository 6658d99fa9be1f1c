#pragma once

// The one shape behind broadcast, allgather and the reductions.
//
// Consecutive ranks form groups, and consecutive groups form larger ones, level by level. A group holds a
// vector in slices, spread over its members. A short vector is one slice, so that the groups' holders form a
// tree; a long one is shared by all members, as in a reduce-scatter. A step moves the vector by one level.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace herald::collectives {

/// Bytes `begin` up to `end` of a vector.
struct extent {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool empty() const { return begin >= end; }
  extent within(extent other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
};

/// Ranks `first` up to `first + size`.
struct group {
  int first = 0;
  int size = 1;

  int end() const { return first + size; }
  bool contains(int rank) const { return first <= rank && rank < end(); }
};

/// Who holds a vector of `bytes`: rank `first + i * stride` has its slice i.
struct holders {
  int first;
  int stride;
  std::size_t slice;
  std::size_t bytes;

  static holders alone(int rank, std::size_t bytes) { return {rank, 1, bytes, bytes}; }

  bool single() const { return slice >= bytes; }

  /// Empty if `rank` holds nothing.
  extent held_by(int rank) const {
    if (single()) return {0, rank == first ? bytes : 0};
    if (rank < first || (rank - first) % stride != 0) return {};
    const std::size_t begin = std::min(bytes, (rank - first) / stride * slice);
    return {begin, std::min(bytes, begin + slice)};
  }

  /// Calls visit(rank, piece) for each holder of a piece of `wanted`, in rank order.
  template <class Visit>
  void for_each(extent wanted, Visit visit) const {
    if (wanted.empty()) return;
    for (std::size_t i = single() ? 0 : wanted.begin / slice; i * slice < wanted.end; ++i) {
      visit(first + static_cast<int>(i) * stride, wanted.within({i * slice, (i + 1) * slice}));
    }
  }
};

/// How a group shares a vector.
struct slicing {
  static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();

  std::size_t least = never;  ///< A shorter slice is not worth its message.
  std::size_t unit = 1;       ///< Slices are multiples of this.
  int favourite = -1;         ///< In its own groups, this rank holds a vector that is not sliced.

  holders among(group members, std::size_t bytes) const {
    if (members.size == 1 || bytes / 2 < least) {
      return holders::alone(members.contains(favourite) ? favourite : members.first, bytes);
    }
    const std::size_t parts = std::min<std::size_t>(members.size, bytes / least);
    const std::size_t units = (bytes + unit - 1) / unit;
    return {members.first, members.size / static_cast<int>(parts), (units + parts - 1) / parts * unit, bytes};
  }
};

/// Level 0 has a group for each rank, and level `height()` has one group of all ranks.
class tree {
 public:
  /// So that one step does two levels of a binomial tree.
  static constexpr int widest_radix = 4;

  /// A group of level 1 has `width` ranks, and a higher one has `radix` children, which is a power of two.
  tree(int ranks, int width, unsigned radix = widest_radix)
      : ranks_{ranks}, width_{std::min(width, ranks)}, doublings_{std::countr_zero(radix)} {
    while (span(height_) < ranks) ++height_;
  }

  int height() const { return height_; }
  int width() const { return width_; }

  group group_of(int rank, int level) const {
    if (level == 0) return {rank, 1};
    return starting_at(level == height_ ? 0 : rank - rank % span(level), level);
  }

  /// Calls visit(child) for each child of `rank`'s group at `level`, in rank order.
  template <class Visit>
  void for_each_child(int rank, int level, Visit visit) const {
    const group parent = group_of(rank, level);
    for (int first = parent.first; first < parent.end();) {
      const group child = starting_at(first, level - 1);
      visit(child);
      first = child.end();
    }
  }

 private:
  int span(int level) const {
    if (level == 0) return 1;
    return static_cast<int>(std::min<std::int64_t>(ranks_, std::int64_t{width_} << (level - 1) * doublings_));
  }
  group starting_at(int first, int level) const { return {first, std::min(span(level), ranks_ - first)}; }

  int ranks_;
  int width_;
  int doublings_;
  int height_ = 1;
};

}  // namespace herald::collectives
