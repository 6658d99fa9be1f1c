#include "base/grouping.hpp"

#include <herald/detail/bytes.hpp>

#include "base/item_size.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

namespace herald::detail {

namespace {

/// An owner's place in the order of groups: its rank, or `ranks` for nobody.
std::uint32_t key_of(int owner, std::uint32_t ranks) {
  return std::min(static_cast<std::uint32_t>(owner), ranks);
}

int owner_of(std::uint32_t key, std::uint32_t ranks) {
  return key == ranks ? grouping::nobody : static_cast<int>(key);
}

std::size_t length_of_run(std::span<const int> owners) {
  constexpr std::size_t stride = 64;  // memcmp is vectorised.
  std::size_t length = 1;
  while (owners.size() - length >= stride &&
         std::memcmp(&owners[length - 1], &owners[length], stride * sizeof(int)) == 0) {
    length += stride;
  }
  while (length < owners.size() && owners[length] == owners[0]) ++length;
  return length;
}

}  // namespace

template <class Visit>
void grouping::for_each_item(std::size_t items, Visit visit) {
  const std::size_t length = items / strands;
  for (std::size_t i = 0; i < length; ++i) {
#pragma GCC unroll 4
    for (std::size_t strand = 0; strand < strands; ++strand) visit(strand * length + i, strand);
  }
  for (std::size_t i = strands * length; i < items; ++i) visit(i, strands - 1);
}

void grouping::assign(std::span<const int> owners, int ranks) {
  size_ = owners.size();
  groups_.reserve(std::min(size_, static_cast<std::size_t>(ranks) + 1));
  contiguous_ = find_runs(owners, ranks);
  if (!contiguous_) count(owners, ranks);
}

bool grouping::find_runs(std::span<const int> owners, std::uint32_t ranks) {
  groups_.clear();
  for (std::size_t first = 0; first < size_; first += groups_.back().count) {
    if (groups_.size() > ranks) return false;
    groups_.push_back({.owner = owner_of(key_of(owners[first], ranks), ranks),
                       .count = length_of_run(owners.subspan(first)),
                       .first = first});
  }
  std::ranges::sort(groups_, {}, [ranks](const group& g) { return key_of(g.owner, ranks); });
  if (std::ranges::adjacent_find(groups_, {}, &group::owner) != groups_.end()) return false;

  buckets_.resize(groups_.size());
  for (std::uint32_t i = 0; i < groups_.size(); ++i) groups_[i].bucket = i;
  return true;
}

void grouping::count(std::span<const int> owners, std::uint32_t ranks) {
  const auto fill = [&](std::size_t buckets, auto find_bucket) {
    buckets_.assign(buckets, {});
    bucket_of_.reset(size_);
    for_each_item(
        size_, [=, all = buckets_.data(), bucket_of = bucket_of_.data()](std::size_t i, std::size_t strand) {
          const std::uint32_t found = find_bucket(key_of(owners[i], ranks));
          bucket_of[i] = found;
          ++all[found].counts[strand];
        });
  };

  // A bucket for every key, unless there are more ranks than items: then only for those that occur.
  std::vector<std::uint32_t>& keys = keys_;
  keys.clear();
  if (ranks <= size_ + 64) {
    fill(ranks + 1, std::identity{});
  } else {
    for (const int owner : owners) keys.push_back(key_of(owner, ranks));
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    fill(keys.size(), [&](std::uint32_t key) {
      return static_cast<std::uint32_t>(std::ranges::lower_bound(keys, key) - keys.begin());
    });
  }

  groups_.clear();
  for (std::uint32_t i = 0; i < buckets_.size(); ++i) {
    bucket& b = buckets_[i];
    b.owner = owner_of(keys.empty() ? i : keys[i], ranks);
    const std::size_t items = std::reduce(b.counts.begin(), b.counts.end());
    if (items > 0) groups_.push_back({b.owner, i, items});
  }
}

void grouping::list_owners(std::span<int> owners, int stand_in) const {
  if (contiguous_) {
    for (const group& g : groups_) std::ranges::fill(owners.subspan(g.first, g.count), g.owner);
  } else {
    for (std::size_t i = 0; i < size_; ++i) owners[i] = buckets_[bucket_of_[i]].owner;
  }
  if (!groups_.empty() && groups_.back().owner == nobody) std::ranges::replace(owners, nobody, stand_in);
}

void grouping::measure(const item_layout& layout) {
  if (contiguous_) {
    for (group& g : groups_) g.bytes = layout.bytes(g.first, g.first + g.count);
    return;
  }
  const bool fixed = layout.offsets.empty();
  for (const group& g : groups_) {
    bucket& b = buckets_[g.bucket];
    for (std::size_t strand = 0; strand < strands; ++strand)
      b.bytes[strand] = fixed ? b.counts[strand] * layout.unit : 0;
  }
  if (!fixed) {
    for_each_item(size_, [&](std::size_t i, std::size_t strand) {
      buckets_[bucket_of_[i]].bytes[strand] += layout.bytes(i, i + 1);
    });
  }
  for (group& g : groups_)
    g.bytes = std::reduce(buckets_[g.bucket].bytes.begin(), buckets_[g.bucket].bytes.end());
}

void grouping::place(const group& g, const std::byte* block) {
  bucket& b = buckets_[g.bucket];
  b.cursors[0] = const_cast<std::byte*>(block);  // Only `scatter` writes there.
  if (contiguous_) return;
  for (std::size_t strand = 0; strand < strands; ++strand) {
    if (strand > 0) b.cursors[strand] = b.ends[strand - 1];
    b.ends[strand] = b.cursors[strand] + b.bytes[strand];
  }
}

template <class Copy>
void grouping::move_items(const item_layout& layout, Copy copy) {
  const auto move_item = [copy, buckets = buckets_.data(), bucket_of = bucket_of_.data()](
                             std::size_t i, std::size_t strand, std::size_t start, auto bytes) {
    std::byte*& cursor = buckets[bucket_of[i]].cursors[strand];
    if (bytes != 0) copy(start, std::exchange(cursor, cursor + bytes), bytes);
  };

  if (contiguous_) {
    for (const group& g : groups_) {
      std::byte* const block = buckets_[g.bucket].cursors[0];
      if (block != nullptr && g.bytes != 0) copy(layout.start(g.first), block, g.bytes);
    }
  } else if (layout.offsets.empty()) {
    with_item_size(layout.unit, [&](auto bytes) {
      for_each_item(size_,
                    [=](std::size_t i, std::size_t strand) { move_item(i, strand, i * bytes, bytes); });
    });
  } else {
    move_uneven_items(layout, copy);
  }
}

// A memcpy of a length that changes from item to item mispredicts its branches. So a short item moves in
// whole chunks where both sides have room for the excess, which the strand's later items overwrite.
template <class Copy>
void grouping::move_uneven_items(const item_layout& layout, Copy copy) {
  constexpr std::integral_constant<std::size_t, 64> chunk;
  constexpr std::size_t most_chunked_bytes = 4 * chunk;
  std::array<std::size_t, strands> ends{};
  for (std::size_t strand = 0; strand < strands; ++strand)
    ends[strand] = layout.start(strand + 1 < strands ? (strand + 1) * (size_ / strands) : size_);

  for_each_item(size_, [=, buckets = buckets_.data(), bucket_of = bucket_of_.data()](std::size_t i,
                                                                                     std::size_t strand) {
    const std::size_t start = layout.start(i);
    const std::size_t bytes = layout.bytes(i, i + 1);
    bucket& b = buckets[bucket_of[i]];
    std::byte* const cursor = std::exchange(b.cursors[strand], b.cursors[strand] + bytes);
    const auto room = std::min<std::size_t>(
        {ends[strand] - start, bytes_ahead(cursor, b.ends[strand]), most_chunked_bytes});
    if (bytes + chunk <= room) [[likely]] {
      std::size_t done = 0;
      do {
        copy(start + done, cursor + done, chunk);
      } while ((done += chunk) < bytes);
    } else if (bytes != 0) {
      copy(start, cursor, bytes);
    }
  });
}

void grouping::list_items(std::size_t* items) {
  const item_layout layout{sizeof *items};
  measure(layout);
  for (const group& g : groups_)
    place(g, reinterpret_cast<std::byte*>(std::exchange(items, items + g.count)));
  move_items(layout, [](std::size_t start, std::byte* cursor, std::size_t bytes) {
    auto* const first = reinterpret_cast<std::size_t*>(cursor);
    std::iota(first, first + bytes / sizeof *first, start / sizeof *first);
  });
}

void grouping::scatter(const std::byte* items, const item_layout& layout) {
  move_items(layout, [items](std::size_t start, std::byte* cursor, auto bytes) {
    copy_bytes(cursor, items + start, bytes);
  });
}

void grouping::gather(std::byte* items, const item_layout& layout) {
  move_items(layout, [items](std::size_t start, const std::byte* cursor, auto bytes) {
    copy_bytes(items + start, cursor, bytes);
  });
}

}  // namespace herald::detail
