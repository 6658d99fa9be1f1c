#include "node/algorithm_set.hpp"

#include <herald/detail/hash.hpp>

#include <algorithm>

namespace herald::detail {

[[gnu::noinline]] algorithm_base& algorithm_set::get(const algorithm& choice) {
  std::string key = to_string(choice) + (choice.trusted ? " (trusted)" : "");
  if (const auto found = std::ranges::find(entries_, key, &entry::key); found != entries_.end())
    return *found->made;

  const table_row& row = row_for(choice);
  const group ranks{comm, hash_text(key)};
  std::unique_ptr<algorithm_base> made;
  if (row.family == family::node) {
    made = std::make_unique<node_algorithm>(ranks, *hosts);
    node_ = static_cast<node_algorithm*>(made.get());
  } else {
    made = row.family == family::automatic ? make_auto(*this) : row.make(ranks, choice);
  }
  entries_.push_back({std::move(key), {choice.name, choice.parameters, {}, choice.trusted}, std::move(made)});
  return *entries_.back().made;
}

void algorithm_set::take_over_from(algorithm_set& other) {
  if (other.node_ != nullptr) other.node_->detach();
  for (const entry& each : other.entries_) get(each.choice);
}

}  // namespace herald::detail
