#pragma once

#include "algorithms/algorithm_base.hpp"
#include "node/many_nodes.hpp"
#include "node/set_up.hpp"

#include <optional>

namespace herald::detail {

class node_algorithm final : public algorithm_base {
 public:
  node_algorithm(group members, const topology& hosts) : all_{std::move(members)}, hosts_{hosts} {}

  task deliver(exchange& x) override {
    if (only_node_ != nullptr) return only_node_->deliver(x);
    if (many_) return many_->deliver(x);
    return is_set_up_ ? task{} : set_up_and_deliver(x);  // A single rank has nothing to deliver.
  }

  std::string description() const override;

  /// Null until the first call has set it up.
  const topology* nodes() const { return is_set_up_ ? &facts_->nodes : nullptr; }

  /// When its communicator is set aside. No call may follow.
  void detach() {
    memory_.reset();
    if (facts_) facts_->segment = {};
  }

 private:
  task set_up_and_deliver(exchange& x);

  group all_;
  const topology& hosts_;
  bool is_set_up_ = false;
  std::optional<node_facts> facts_;
  std::optional<node_memory> memory_;
  node_memory* only_node_ = nullptr;
  std::optional<many_nodes> many_;
};

}  // namespace herald::detail
