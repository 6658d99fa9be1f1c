#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace herald::detail {

/// Which node each rank is on. Nodes are numbered by their first rank. The two usual placements are
/// formulas; only an irregular one needs tables of length P.
class topology {
 public:
  /// Ranks with equal labels share a node.
  explicit topology(std::span<const std::uint64_t> labels);

  int nodes() const { return nodes_; }
  int smallest_node() const { return smallest_; }
  int largest_node() const { return largest_; }
  bool in_blocks() const { return shape_ == shape::blocks; }

  int node_of(int rank) const {
    return in_blocks() ? rank / largest_ : shape_ == shape::round_robin ? rank % nodes_ : node_of_[rank];
  }
  int index_of(int rank) const {
    return in_blocks() ? rank % largest_ : shape_ == shape::round_robin ? rank / nodes_ : index_of_[rank];
  }
  int size_of(int node) const;
  int member(int node, int index) const;

 private:
  enum class shape { blocks, round_robin, irregular };

  int ranks_;
  int nodes_ = 0;
  int smallest_ = 0;
  int largest_ = 0;
  shape shape_ = shape::irregular;
  std::vector<int> node_of_;
  std::vector<int> index_of_;
  std::vector<std::vector<int>> members_;
};

}  // namespace herald::detail
