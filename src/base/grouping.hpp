#pragma once

#include "base/buffer.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace herald::detail {

/// Where the items of an array lie in its memory.
struct item_layout {
  std::size_t unit = 0;                  ///< Bytes per item, or per element if there are offsets.
  std::span<const std::size_t> offsets;  ///< Empty if all items have one size.

  std::size_t start(std::size_t item) const { return unit * (offsets.empty() ? item : offsets[item]); }
  std::size_t bytes(std::size_t first, std::size_t last) const { return start(last) - start(first); }
};

/// A stable counting sort of items by owner, counted once and then applied to any number of arrays, in
/// either direction. Purely local. Time and memory follow the items, not the number of ranks.
class grouping {
 public:
  /// The items of one owner.
  struct group {
    int owner = 0;
    std::uint32_t bucket = 0;
    std::size_t count = 0;
    std::size_t first = 0;  ///< Its first item, if the grouping is contiguous.
    std::size_t bytes = 0;  ///< Set by `measure`.
  };

  /// Owners that are no rank form a last group, with this owner.
  static constexpr int nobody = -1;

  void assign(std::span<const int> owners, int ranks);

  std::size_t size() const { return size_; }
  std::span<const group> groups() const { return groups_; }  ///< Ascending, and none empty.
  bool contiguous() const { return contiguous_; }            ///< Whether each group's items are adjacent.

  /// Writes each item's owner, with `stand_in` for nobody.
  void list_owners(std::span<int> owners, int stand_in) const;

  /// Writes the items' numbers, group by group.
  void list_items(std::size_t* items);

  /// Gives up the memory for the items. The next use is an `assign`.
  void release() { bucket_of_.release(); }

  /// To move an array: measure it, say for every group where its items lie end to end, then scatter the
  /// array to those places or gather it from them. If contiguous, a group with a null place is left out.
  void measure(const item_layout& layout);
  void place(const group& g, const std::byte* block);
  void scatter(const std::byte* items, const item_layout& layout);
  void gather(std::byte* items, const item_layout& layout);

 private:
  // Each item waits for the count or cursor that the last one of its owner left. So the array is cut into
  // strands with their own of each, which the processor can work on side by side.
  static constexpr std::size_t strands = 4;

  struct bucket {
    std::array<std::size_t, strands> counts;
    std::array<std::size_t, strands> bytes;
    std::array<std::byte*, strands> cursors;
    std::array<std::byte*, strands> ends;
    int owner;
  };

  bool find_runs(std::span<const int> owners, std::uint32_t ranks);
  void count(std::span<const int> owners, std::uint32_t ranks);
  template <class Visit>
  static void for_each_item(std::size_t items, Visit visit);
  template <class Copy>
  void move_items(const item_layout& layout, Copy copy);
  template <class Copy>
  void move_uneven_items(const item_layout& layout, Copy copy);

  std::size_t size_ = 0;
  bool contiguous_ = true;
  std::vector<group> groups_;
  std::vector<bucket> buckets_;
  std::vector<std::uint32_t> keys_;
  buffer<std::uint32_t> bucket_of_;  // Per item, unless the grouping is contiguous.
};

}  // namespace herald::detail
