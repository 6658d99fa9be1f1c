#pragma once

#include <herald/detail/export.h>
#include <herald/harness/timing.hpp>

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace herald::harness {

/// What the busiest rank handed to MPI in one call.
struct traffic {
  double messages = 0;
  double bytes = 0;
};

/// How one contender fared with one call of one case.
struct result {
  std::string algorithm;
  std::string api;          ///< Results of one case with the same api are compared with each other.
  bool peer = false;        ///< Not herald's.
  std::string description;  ///< What really ran, where the name does not say it all.
  std::string failure;      ///< Empty if the contender was right.
  std::string skipped;      ///< Why it did not run.
  std::optional<timing> time;
  std::optional<double> megabytes_per_second;
  std::optional<traffic> counted;

  bool ok() const { return failure.empty(); }
};

/// What the first round sends, row by row: from the ranks of a row to those of a column.
struct communication_matrix {
  int bins = 0;  ///< Rank r of P falls in bin r * bins / P.
  std::vector<std::uint64_t> messages;
  std::vector<std::uint64_t> bytes;
};

/// One pattern at one size.
struct case_results {
  std::string pattern;
  std::uint64_t bytes = 0;     ///< Nominal size of a message.
  std::uint64_t messages = 0;  ///< Over all ranks, in the first round,
  std::uint64_t items = 0;     ///< and the items that they hold.
  bool fixed_shape = false;    ///< Every round has the same receivers.
  communication_matrix matrix;
  std::vector<result> results;
};

/// Where a run took place.
struct machine {
  std::string herald_version;
  std::string mpi_version;
  int ranks = 0;
  int nodes = 0;
  bool oversubscribed = false;
  std::string label;  ///< "one rank per core", "oversubscribed", "virtual cluster" or "simulated".
};

/// Collective.
HERALD_API machine describe_machine(MPI_Comm comm);
HERALD_API std::string to_string(const machine& where);

/// `plan`, with longer batches on a virtual cluster. Ranks there sleep or poll as each contender has them,
/// and the scheduler takes many milliseconds to spread them over the cores anew.
HERALD_API timing_plan suited_to(const machine& where, timing_plan plan);

HERALD_API bool all_ok(std::span<const case_results> cases);

/// The quickest timed peer, or the quickest of herald's own, for one api. Null if there is none.
HERALD_API const result* fastest(const case_results& one, std::string_view api, bool peer);

/// The fastest peer's median time over that of `own`, if both were timed.
HERALD_API std::optional<double> speedup(const case_results& one, const result& own);

/// One case for people: fastest first, with ratios, then whatever failed or was skipped.
HERALD_API std::string table(const case_results& one);

/// One line for each result of `algorithm` beside the fastest peer, then the geometric mean and worst case.
HERALD_API std::string overview(std::span<const case_results> cases, std::string_view algorithm);

}  // namespace herald::harness
