#pragma once

#include "base/agreement.hpp"
#include "base/task.hpp"
#include "mpi/group.hpp"
#include "mpi/topology.hpp"

#include <optional>

namespace herald::detail {

/// Collective: finds which ranks claim to be on one node, and whether this rank is `oversubscribed`. It also
/// merges the agreements.
task locate(const group& all, std::optional<topology>& hosts, agreement& agreed);

/// Whether this process may use shared memory at all.
bool shared_memory_is_allowed();

}  // namespace herald::detail
