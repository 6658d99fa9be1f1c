#pragma once

#include <herald/harness/results.hpp>
#include <herald/notifier.hpp>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace herald::bench {

/// What one call works on.
struct site {
  std::span<std::byte> in;
  std::span<std::byte> out;
  int root = 0;
  std::size_t slot = 0;  ///< Which of the rotating buffers these are.
};

/// The bytes that a call delivered to this rank.
using delivery = std::span<const std::byte>;

/// One call of a contender, on buffers that are ready.
using trial = std::function<delivery()>;

struct contender {
  std::function<delivery(const site&)> call;
  std::function<void()> before;  ///< Untimed, if set,
  std::function<void()> after;   ///< as is this.
};

/// The byte at `position` of a rank's input, unless a workload has data of its own.
std::byte input_byte(int rank, std::size_t position);
void fill_input(int rank, std::span<std::byte> in);

/// Part of one rank's input.
struct piece {
  int rank;
  std::size_t offset;
  std::size_t bytes;
};

/// How `got` differs from those pieces end to end. Empty if it does not.
std::string difference(delivery got, std::span<const piece> expected);

/// One benchmark at one size. Making it, and each of its functions but `fill`, is collective.
struct workload {
  std::string variant = "bytes";
  std::string skipped;  ///< Why it cannot run.
  std::size_t in_bytes = 0;
  std::size_t out_bytes = 0;
  std::size_t own_bytes = 0;    ///< Memory that a contender gets for itself when called.
  std::size_t moved_bytes = 0;  ///< What bandwidth is reckoned from.
  bool rooted = false;
  std::function<void(int rank, std::span<std::byte> in)> fill = fill_input;
  std::function<void()> forget;  ///< Spoils a result that the workload keeps outside `site::out`.
  /// Makes the call once, and says what is wrong on this rank, if anything.
  std::function<std::string(const trial& call, int root)> check;

  std::function<delivery(notifier&, const site&)> with_herald;
  std::function<delivery(const site&)> with_mpi;
  contender floor;  ///< Instead of those two, for what the machine itself can do.
};

/// What a workload is made for.
struct request {
  MPI_Comm comm;
  int rank;
  int ranks;
  std::size_t bytes;
  std::size_t cold_bytes;
  std::size_t memory_bytes;
  std::string type;
  std::string operation;
  harness::machine where;
  std::string name;  ///< Of the case, for people.

  int count() const { return static_cast<int>(bytes); }
};

/// How many buffers of `slot_bytes` to rotate through, so that they cover `cold_bytes`.
inline std::size_t slots_for(std::size_t cold_bytes, std::size_t slot_bytes) {
  return cold_bytes == 0 || slot_bytes == 0 ? 1 : cold_bytes / slot_bytes + 2;
}

struct benchmark {
  enum class varies { never, by_size, by_size_and_type };

  std::string name;
  std::function<workload(const request&)> make;
  varies cases = varies::by_size;
};

std::vector<benchmark> movement_benchmarks();
std::vector<benchmark> variable_benchmarks();
std::vector<benchmark> reduction_benchmarks();
std::vector<benchmark> floor_benchmarks();

}  // namespace herald::bench
