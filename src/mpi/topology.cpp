#include "mpi/topology.hpp"

#include <mpi.h>

#include <algorithm>
#include <unordered_map>

namespace herald::detail {

topology::topology(std::span<const std::uint64_t> labels) : ranks_{static_cast<int>(labels.size())} {
  std::unordered_map<std::uint64_t, int> numbers;
  for (int rank = 0; rank < ranks_; ++rank) {
    const auto [entry, is_new] = numbers.try_emplace(labels[rank], nodes_);
    if (is_new) members_.resize(++nodes_);
    node_of_.push_back(entry->second);
    index_of_.push_back(size_of(entry->second));
    members_[entry->second].push_back(rank);
  }
  smallest_ = ranks_;
  for (int node = 0; node < nodes_; ++node) {
    smallest_ = std::min(smallest_, size_of(node));
    largest_ = std::max(largest_, size_of(node));
  }

  for (const shape formula : {shape::blocks, shape::round_robin}) {
    shape_ = formula;
    if (std::ranges::all_of(node_of_, [&, rank = 0](int node) mutable { return node == node_of(rank++); })) {
      node_of_ = std::vector<int>{};
      index_of_ = std::vector<int>{};
      members_ = std::vector<std::vector<int>>{};
      return;
    }
  }
  shape_ = shape::irregular;
}

int topology::size_of(int node) const {
  if (shape_ == shape::irregular) return static_cast<int>(members_[node].size());
  return in_blocks() ? std::min(largest_, ranks_ - node * largest_) : (ranks_ - node - 1) / nodes_ + 1;
}

int topology::member(int node, int index) const {
  if (shape_ == shape::irregular) return index < size_of(node) ? members_[node][index] : MPI_PROC_NULL;
  return in_blocks() ? node * largest_ + index : index * nodes_ + node;
}

}  // namespace herald::detail
