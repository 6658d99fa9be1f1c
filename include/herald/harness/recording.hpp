#pragma once

#include <herald/detail/export.h>
#include <herald/harness/contender.hpp>
#include <herald/harness/pattern.hpp>

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace herald::harness {

struct recorded_rounds;

/// What HERALD_RECORD wrote, to be played again. Drop it and its contenders before MPI_Finalize.
class HERALD_API recording {
 public:
  /// Whether `path` is a recording rather than a saved case. Collective.
  static bool is_at(MPI_Comm comm, const std::string& path);

  /// Collective; throws `herald::error` on every rank. `for_peers` sorts the receivers of each call, and
  /// joins its messages for one receiver.
  recording(MPI_Comm comm, const std::string& path, bool for_peers);

  /// All its calls, in order. Only the contenders that `contender_for` gives can play them.
  pattern as_pattern() const;

  /// Makes each call on its own ranks, with one contender for each set of ranks. Collective.
  std::shared_ptr<contender> contender_for(const contender_factory& make) const;

  /// The calls on all ranks whose previous call is `wanted`, as a tuning rule would look at it. Empty if
  /// there is none.
  std::optional<recording> following(
      const std::function<bool(std::size_t receivers, std::size_t bytes)>& wanted) const;

 private:
  explicit recording(recorded_rounds rounds);

  std::shared_ptr<const recorded_rounds> all_;
};

}  // namespace herald::harness
