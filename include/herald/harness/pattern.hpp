#pragma once

#include <herald/detail/export.h>

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace herald::harness {

enum class api { notify, payload, payloadv };

HERALD_API std::string to_string(api kind);
/// Throws `herald::error`.
HERALD_API api parse_api(std::string_view text);

/// No pattern is asked for messages of a larger nominal size.
constexpr std::size_t largest_size = std::size_t{64} << 20;

struct call {
  api kind = api::notify;
  std::size_t bytes = 0;  ///< payload: of every message. payloadv: lengths lie within half of this about it.
};

/// What holds for a run of calls on all ranks.
struct outline {
  call asked;
  bool ascending = true;          ///< Every receiver list ascends, without repeats.
  std::size_t longest_bytes = 0;  ///< No message is longer.
  std::uint64_t total_bytes = 0;  ///< About what all ranks together send in one call.
  bool symmetric = false;         ///< Each rank hears from exactly the ranks that it sends to.
  bool senders_known = false;     ///< The call needs no discovery, as on a route or in a collective.
};

/// One rank's messages in one call: message i is for, or from, ranks[i].
struct messages {
  std::vector<int> ranks;
  std::vector<std::size_t> offsets{0};
  std::vector<std::byte> values;

  std::size_t length(std::size_t i) const { return offsets[i + 1] - offsets[i]; }

  /// Lists a message, and leaves its contents to the harness.
  void add(int rank, std::size_t bytes) {
    ranks.push_back(rank);
    offsets.push_back(offsets.back() + bytes);
  }
  void add(int rank, std::span<const std::byte> contents) {
    add(rank, contents.size());
    values.insert(values.end(), contents.begin(), contents.end());
  }
};

/// All that a pattern may depend on.
struct occasion {
  call asked;
  int rank = 0;
  int ranks = 1;
  std::uint64_t round = 0;
  std::uint64_t seed = 0;
};

struct pattern {
  std::string name;
  /// What one rank sends. Where it gives no values, each byte depends on sender, receiver, round and
  /// position.
  std::function<messages(const occasion&)> sends;
  std::string arguments;        ///< What selects it on herald's command line.
  std::vector<call> own_calls;  ///< Not empty: the pattern brings its own sizes, and these form one case.
  std::size_t item_bytes = 1;   ///< The unit in which reports count.
  std::uint64_t first_round = 0;
  std::uint64_t rounds = 0;  ///< Not 0: it has this many rounds, and all of them are checked and timed.
  bool symmetric = false;    ///< As in `outline`.
  std::string read_as;       ///< What its file was taken for.
  /// Set if the kind of call changes from round to round, as in a recording.
  std::function<outline(std::uint64_t round)> outline_of;
};

/// A pattern from a rule for the receivers alone.
HERALD_API pattern make_pattern(std::string name, std::function<std::vector<int>(const occasion&)> receivers);

/// Reads "NAME" or "NAME:N". Throws `herald::error`. Needs no MPI.
HERALD_API pattern parse_pattern(std::string_view text);
HERALD_API std::vector<std::string> pattern_names();

/// Reads a failing case that the harness saved. Collective; throws `herald::error` on every rank.
HERALD_API pattern read_saved_case(MPI_Comm comm, const std::string& path);

}  // namespace herald::harness
