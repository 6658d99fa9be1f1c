#pragma once

#include <herald/algorithm.hpp>
#include <herald/tuning.hpp>

#include "algorithms/table.hpp"
#include "node/node.hpp"

#include <memory>
#include <string>
#include <vector>

namespace herald::detail {

/// The algorithms of one communicator, each made on first need and shared by all its notifiers.
class algorithm_set {
 public:
  algorithm_set(private_comm& on, const std::optional<topology>& located, const tuning& rules)
      : comm{on}, hosts{located}, tuned{rules} {}

  /// Collective the first time, unless it is a superset. `choice` is valid.
  algorithm_base& get(const algorithm& choice);

  /// Collective: makes all that `other` has, and lets go of the shared memory of that.
  void take_over_from(algorithm_set& other);

  /// Null unless "node" or "auto" has been asked for.
  node_algorithm* node() const { return node_; }

  private_comm& comm;
  const std::optional<topology>& hosts;
  const tuning& tuned;

 private:
  struct entry {
    std::string key;
    algorithm choice;
    std::unique_ptr<algorithm_base> made;
  };

  std::vector<entry> entries_;
  node_algorithm* node_ = nullptr;
};

std::unique_ptr<algorithm_base> make_auto(algorithm_set& others);

}  // namespace herald::detail
