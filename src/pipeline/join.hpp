#pragma once

#include "pipeline/context.hpp"

namespace herald::detail {

/// Collective: makes a notifier's state, once all ranks have agreed on its algorithm, options and tuning.
std::shared_ptr<notifier_state> join(MPI_Comm comm, const algorithm& choice, const options& settings);

}  // namespace herald::detail
