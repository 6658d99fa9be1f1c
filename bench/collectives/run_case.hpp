#pragma once

#include <herald/harness/results.hpp>

#include "collectives/settings.hpp"
#include "collectives/workload.hpp"

namespace herald::bench {

/// The name under which the machine's floor is reported.
constexpr const char* floor_name = "machine";

struct named_notifier {
  std::string name;
  notifier instance;
};

/// Verifies each contender of a workload, and then times those that were right. Collective.
std::vector<harness::result> run_case(const workload& work, const request& job,
                                      std::span<named_notifier> notifiers,
                                      const collectives_settings& settings);

}  // namespace herald::bench
