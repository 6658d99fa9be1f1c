#pragma once

#include <herald/algorithm.hpp>
#include <herald/counters.hpp>
#include <herald/detail/collective_arguments.hpp>
#include <herald/options.hpp>

#include "algorithms/table.hpp"
#include "base/stopwatch.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace herald::detail {

class communicator;
class recording;
struct pipeline;

/// What a notifier and its copies bring to each of their calls.
struct notifier_state {
  /// Collective: all ranks agree on the algorithm, the options and the tuning. A `fault` throws on all.
  static std::shared_ptr<notifier_state> make(MPI_Comm comm, const algorithm& choice, const options& settings,
                                              std::string fault = {});

  std::shared_ptr<communicator> home;
  algorithm choice;
  options settings;
  detail::family family = family::classic;
  std::string identity;  ///< The algorithm and the settings that must be the same on all ranks.
  std::uint64_t identity_hash = 0;
  const recording* recorded = nullptr;  ///< The communicator's, under HERALD_RECORD.

  herald::counters tally;
  stopwatch watch;
  std::optional<std::size_t> latest_inline_bytes;

  algorithm_base* chosen = nullptr;
  const pipeline* chosen_in = nullptr;  ///< A restart replaces the pipeline, and its algorithms.
};

/// One collective call on one rank.
struct call_state {
  call_state() = default;
  // As an aggregate it would first be cleared as a whole, which shows in a small call.
  call_state(notifier_state* caller, const collective_arguments& compared, bool is_global = true)
      : owner{caller}, arguments{compared}, global{is_global} {}

  notifier_state* owner = nullptr;
  collective_arguments arguments{""};
  bool global = true;   ///< False if the agreement reaches neighbours at most.
  bool failed = false;  ///< The agreement has shown a fault, so the ranks have met.
  std::string error;    ///< For the caller to throw.
};

}  // namespace herald::detail
