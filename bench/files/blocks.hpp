#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace herald::files {

/// n indices in equal blocks: of P ranks, rank r owns from floor(r n / P) up to floor((r + 1) n / P).
class blocks {
 public:
  blocks(std::uint64_t n, int ranks) : ranks_per_index_{n == 0 ? 0 : ranks / static_cast<double>(n)} {
    const std::uint64_t p = ranks;
    for (std::uint64_t r = 0; r <= p; ++r) starts_.push_back(r * (n / p) + r * (n % p) / p);  // No overflow.
  }

  /// The first index of a rank; first(P) is n.
  std::uint64_t first(int rank) const { return starts_[rank]; }

  /// The owner of an index below n. A guess and a correction take less time than a search or a division.
  int owner(std::uint64_t index) const {
    const int last = static_cast<int>(starts_.size()) - 2;
    int rank = std::min(static_cast<int>((static_cast<double>(index) + 1) * ranks_per_index_), last);
    while (index < starts_[rank]) --rank;
    while (index >= starts_[rank + 1]) ++rank;
    return rank;
  }

 private:
  double ranks_per_index_;
  std::vector<std::uint64_t> starts_;
};

}  // namespace herald::files
