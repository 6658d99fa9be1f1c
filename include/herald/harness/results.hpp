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
  std::optional<std::size_t> inline_bytes;  ///< Its limit for data that travels with the discovery.

  bool ok() const { return failure.empty(); }
};

/// What is sent, row by row: from the ranks of a row to those of a column.
struct communication_matrix {
  int bins = 0;  ///< Rank r of P falls in bin r * bins / P.
  std::vector<std::uint64_t> messages;
  std::vector<std::uint64_t> bytes;
};

/// The whole of a recording or a saved case.
struct replayed {
  std::uint64_t rounds = 0;
  std::uint64_t shortest_bytes = 0;  ///< Of any message with a payload.
  std::uint64_t longest_bytes = 0;
  std::vector<communication_matrix> periods;  ///< What up to six equal runs of rounds send.
};

/// One pattern at one size.
struct case_results {
  std::string pattern;
  std::uint64_t bytes = 0;      ///< Nominal size of a message.
  std::uint64_t messages = 0;   ///< Over all ranks, in the first round,
  std::uint64_t items = 0;      ///< and the items that they hold.
  bool fixed_shape = false;     ///< Every round has the same receivers.
  communication_matrix matrix;  ///< Of the first round, or of all that are replayed.
  std::vector<result> results;
  std::string read_as;  ///< What its file was taken for.
  std::optional<replayed> replay;
  /// Fixed work without herald, timed in turn with the results. It tells how fast the machine was.
  std::vector<result> references;
};

inline constexpr std::string_view mpi_reference = "plain sends and a barrier";
inline constexpr std::string_view memory_reference = "plain copy through shared memory";

/// Where a run took place.
struct machine {
  std::string herald_version;
  std::string mpi_version;
  int ranks = 0;
  int nodes = 0;
  bool oversubscribed = false;
  std::string label;          ///< "one rank per core", "oversubscribed", "virtual cluster" or "simulated".
  std::string peer_versions;  ///< Such as "PETSc 3.18.5, libsc 2.2".
};

/// Collective.
HERALD_API machine describe_machine(MPI_Comm comm);
HERALD_API std::string to_string(const machine& where);

/// `plan`, with longer batches on a virtual cluster. Ranks there sleep or poll as each contender has them,
/// and the scheduler takes many milliseconds to spread them over the cores anew. Simulated time has no
/// noise and is costly, so there a few calls are enough.
HERALD_API timing_plan suited_to(const machine& where, timing_plan plan);

HERALD_API bool all_ok(std::span<const case_results> cases);

/// The quickest timed peer, or the quickest of herald's own, for one api. Null if there is none. A trusted
/// superset does not count, since it is told who sends.
HERALD_API const result* fastest(const case_results& one, std::string_view api, bool peer);

/// Null if there is none.
HERALD_API const result* find_result(std::span<const result> results, std::string_view api,
                                     std::string_view algorithm);
HERALD_API std::vector<std::string> apis_of(const case_results& one);

/// The fastest peer's median time over that of `own`, if both were timed.
HERALD_API std::optional<double> speedup(const case_results& one, const result& own);

/// One case for people: fastest first, with ratios, then whatever failed or was skipped.
HERALD_API std::string table(const case_results& one);

/// All cases on one screen: a row for each contender, with its time over the fastest one's.
HERALD_API std::string summary_table(std::span<const case_results> cases);

/// Which of herald's algorithms to use, what that saves, and how to set it. Empty if nothing was timed.
HERALD_API std::string advice(std::span<const case_results> cases);

/// One line for each result of `algorithm` beside the fastest peer, then the geometric mean and worst case.
HERALD_API std::string overview(std::span<const case_results> cases, std::string_view algorithm);

}  // namespace herald::harness
