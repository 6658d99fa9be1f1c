#pragma once

// The calls of all ranks, lined up in rounds. Communicators with no rank in common can share a round.

#include <herald/harness/pattern.hpp>

#include "harness/world.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace herald::harness {

/// Stands for all recorded communicators that have these ranks.
struct rank_group {
  std::vector<int> members;          ///< Ascending.
  std::shared_ptr<owned_comm> comm;  ///< Null for the group of all ranks.
};

/// The most distinct receivers that a rank had in a call, and the most bytes that it sent to one.
struct call_extent {
  std::size_t receivers = 0;
  std::size_t bytes = 0;
};

/// One rank's part.
struct recorded_round {
  std::optional<std::size_t> group;  ///< Empty if the rank sits this round out.
  outline calls;
  messages sent;
  call_extent previous;  ///< Of the round in which its communicator last had a call.
};

struct recorded_rounds {
  MPI_Comm comm;
  std::string path;
  std::string read_as;
  std::vector<rank_group> groups;  ///< This rank's, in an order that all ranks share.
  std::vector<recorded_round> rounds;
};

/// Collective; throws `herald::error` on every rank. `ascending` sorts each list of receivers, and joins the
/// messages for one receiver.
recorded_rounds read_rounds(MPI_Comm comm, const std::string& path, bool ascending);

}  // namespace herald::harness
