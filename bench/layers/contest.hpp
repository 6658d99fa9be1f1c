#pragma once

#include <herald/notifier.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace herald::bench::layers {

/// Successive calls cycle through this many inputs, so that none repeats the one before.
constexpr std::size_t rounds = 3;

struct contender {
  std::string name;
  bool is_yardstick = false;  ///< What the others are measured against.
  /// Makes one call on the round's input. With `verify`, returns whether this rank's result is right.
  /// Empty if the contender was not built.
  std::function<bool(std::size_t round, bool verify)> call;
};

/// One size of one benchmark.
struct contest {
  notifier n;
  std::size_t items;  ///< On each rank.
  std::uint64_t seed;
  /// Verifies the contenders, times those that are right, and records them.
  std::function<void(const std::string& pattern, const std::vector<contender>&)> hold;

  /// A random number that any rank can work out again.
  std::uint64_t draw(std::uint64_t rank, std::uint64_t round, std::uint64_t index) const;
};

void route_contest(const contest& rules);
void halo_contest(const contest& rules);
void new_halo_contest(const contest& rules);
void late_halo_contest(const contest& rules);
void directory_contest(const contest& rules);
void directory_changes_contest(const contest& rules);
void routev_contest(const contest& rules);
void graph_contest(const contest& rules);
void search_contest(const contest& rules);
void forms_contest(const contest& rules);
void bindings_contest(const contest& rules);
void outbox_contest(const contest& rules);
void message_queue_contest(const contest& rules);
void objects_contest(const contest& rules);
void request_reply_contest(const contest& rules);

}  // namespace herald::bench::layers
