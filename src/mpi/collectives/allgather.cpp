#include "mpi/collectives/allgather.hpp"

#include <algorithm>
#include <climits>

namespace herald::detail {

// With the envelopes of the `known` ranks up to itself, a rank can double what the rank `known` places
// further on has. The list stays in order of distance, so what that rank lacks comes first.
task bruck_allgather::run(messenger& messages, std::vector<envelope>& list, agreement& agreed) const {
  for (int known = 1; known < ranks_.size; known += std::min(known, ranks_.size - known)) {
    const auto is_lacking = [&](const envelope& item) {
      return ranks_.distance_from(item.from) < ranks_.size - known;
    };
    messages.add(ranks_.shifted(known), {list.begin(), std::ranges::partition_point(list, is_lacking)});
    messages.isend(ranks_, tag::envelopes, agreed);
    const int source = ranks_.shifted(-known);
    const messenger::sources from{{&source, 1}};
    co_await messages.recv(ranks_, from, tag::envelopes, list, agreed);
    co_await messages.wait_sends(ranks_.comm);
  }
}

task mpi_allgather::run(messenger& messages, std::vector<envelope>& list, agreement& agreed) {
  own_ = {agreed};
  for (const envelope& item : list) own_.bytes += wire::size_of(item);
  mpi_.start("MPI_Iallgather", sizeof own_, [this](MPI_Comm comm, MPI_Request* request) {
    return MPI_Iallgather(&own_, sizeof own_, MPI_BYTE, lengths_.data(), sizeof own_, MPI_BYTE, comm,
                          request);
  });
  co_await mpi_.wait();

  std::size_t total = 0;
  for (int rank = 0; rank < ranks_.size; ++rank) {
    agreed.merge(lengths_[rank].own);
    counts_[rank] = static_cast<int>(lengths_[rank].bytes);
    starts_[rank] = static_cast<int>(std::exchange(total, total + lengths_[rank].bytes));
  }
  if (total == 0) co_return;
  if (total > INT_MAX) {  // Beyond MPI's displacements.
    const bruck_allgather by_messages{ranks_};
    co_await by_messages.run(messages, list, agreed);
    co_return;
  }

  std::byte* const all = messages.allocate(total);
  std::byte* place = all + starts_[ranks_.rank];
  for (const envelope& item : list) place = wire::write(place, item);
  list.clear();
  mpi_.start("MPI_Iallgatherv", own_.bytes, [&](MPI_Comm comm, MPI_Request* request) {
    return MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, counts_.data(), starts_.data(), MPI_BYTE, comm,
                           request);
  });
  co_await mpi_.wait();
  wire::read({all, total}, list);
}

}  // namespace herald::detail
