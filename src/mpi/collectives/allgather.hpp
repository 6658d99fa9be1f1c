#pragma once

// Allgathers of envelopes. Before `run` the list holds this rank's, whose `from` is this rank; afterwards it
// holds everyone's, and the agreements of all ranks are merged. Their data lasts as the messenger's does.

#include "mpi/collectives/mpi_collective.hpp"
#include "mpi/messenger.hpp"

#include <vector>

namespace herald::detail {

/// Bruck's doubling: log2 P rounds of one message.
class bruck_allgather {
 public:
  explicit bruck_allgather(const group& ranks) : ranks_{ranks} {}

  task run(messenger& messages, std::vector<envelope>& list, agreement& agreed) const;

 private:
  const group& ranks_;
};

/// By MPI_Iallgather for the lengths, and MPI_Iallgatherv.
class mpi_allgather {
 public:
  explicit mpi_allgather(const group& ranks)
      : ranks_{ranks}, mpi_{ranks.comm}, lengths_(ranks.size), counts_(ranks.size), starts_(ranks.size) {}

  task run(messenger& messages, std::vector<envelope>& list, agreement& agreed);

 private:
  struct length {
    agreement own;
    std::size_t bytes = 0;
  };

  const group& ranks_;
  mpi_collective mpi_;
  length own_;
  std::vector<length> lengths_;
  std::vector<int> counts_;
  std::vector<int> starts_;
};

/// Gives every rank the `own` of each, by rank. For setting up.
template <class Value>
task allgather_values(const group& ranks, Value own, std::vector<Value>& all, agreement& agreed) {
  messenger messages;
  std::vector<envelope> list(1);
  list[0] = {.data = reinterpret_cast<const std::byte*>(&own), .size = sizeof own, .from = ranks.rank};
  const bruck_allgather allgather{ranks};
  co_await allgather.run(messages, list, agreed);
  all.resize(ranks.size);
  for (const envelope& item : list) all[item.from] = load<Value>(item.data);
}

}  // namespace herald::detail
