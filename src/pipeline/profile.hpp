#pragma once

#include <herald/detail/terms.hpp>
#include <herald/notifier.hpp>

#include <cstdint>
#include <string>

namespace herald::detail {

/// What a notifier brings to each of its calls.
struct profile {
  algorithm choice;
  options settings;
  std::string identity;  ///< The algorithm and the settings that must be the same on all ranks.
  std::uint64_t identity_hash = 0;
  herald::counters tally;
};

/// One collective call by one rank.
struct job {
  profile* owner = nullptr;
  terms agreed{""};
  std::string error;  ///< For the caller to throw.
};

}  // namespace herald::detail
