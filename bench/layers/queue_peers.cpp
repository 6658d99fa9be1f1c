#include "layers/queue_peers.hpp"

#include <algorithm>
#include <numeric>

namespace herald::bench::layers {
namespace {

int ranks_of(MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  return ranks;
}

}  // namespace

aggregator::aggregator(MPI_Comm comm, int buffer_items)
    : buffer_items_{buffer_items}, filling_(ranks_of(comm), buffer(buffer_items)) {
  MPI_Comm_dup(comm, &comm_);
  MPI_Comm_rank(comm, &rank_);
  for (buffer& each : filling_) rooms_.push_back({each.data(), each.data() + buffer_items});
  for (const int tag : {0, 1}) {
    landing_[tag].resize(buffer_items);
    MPI_Recv_init(landing_[tag].data(), buffer_items, MPI_UINT64_T, MPI_ANY_SOURCE, tag, comm_,
                  &receives_[tag]);
    MPI_Start(&receives_[tag]);
  }
}

aggregator::~aggregator() {
  MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
  for (MPI_Request& receive : receives_) {
    MPI_Cancel(&receive);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Request_free(&receive);
  }
  MPI_Comm_free(&comm_);
}

void aggregator::send_full(int receiver) {
  flush(receiver);
  if (handling_) return;
  do {
    handle_arrivals();
    reclaim_sent();
  } while (in_flight_.size() > 2 * rooms_.size());
}

void aggregator::flush(int receiver) {
  const auto count = static_cast<int>(rooms_[receiver].next - filling_[receiver].data());
  if (count == 0) return;
  if (spare_.empty()) reclaim_sent();
  if (spare_.empty()) spare_.emplace_back(buffer_items_);
  buffer full = std::exchange(filling_[receiver], std::move(spare_.back()));
  spare_.pop_back();
  rooms_[receiver] = {filling_[receiver].data(), filling_[receiver].data() + buffer_items_};

  ++sent_;
  if (receiver == rank_) {
    own_.emplace_back(std::move(full), count);
  } else {
    MPI_Isend(full.data(), count, MPI_UINT64_T, receiver, tag_, comm_, &sends_.emplace_back());
    in_flight_.push_back(std::move(full));
  }
}

/// Returns whether there were any.
bool aggregator::handle_arrivals() {
  const std::int64_t before = received_;
  handling_ = true;
  for (std::size_t i = 0; i < own_.size(); ++i, ++received_) {  // Handlers may add to the list.
    handle_(rank_, {own_[i].first.data(), own_[i].second});
    spare_.push_back(std::move(own_[i].first));
  }
  own_.clear();
  for (;; ++received_) {
    int arrived = 0;
    MPI_Status status;
    MPI_Test(&receives_[tag_], &arrived, &status);
    if (arrived == 0) break;
    int count = 0;
    MPI_Get_count(&status, MPI_UINT64_T, &count);
    handle_(status.MPI_SOURCE, std::span{landing_[tag_]}.first(count));
    MPI_Start(&receives_[tag_]);
  }
  handling_ = false;
  return received_ != before;
}

void aggregator::reclaim_sent() {
  // Stops at the first that is still in flight, since each failed test yields on an oversubscribed node.
  std::ptrdiff_t finished = 0;
  for (int done = 0; finished < std::ssize(sends_); ++finished) {
    MPI_Test(&sends_[finished], &done, MPI_STATUS_IGNORE);
    if (done == 0) break;
    spare_.push_back(std::move(in_flight_[finished]));
  }
  sends_.erase(sends_.begin(), sends_.begin() + finished);
  in_flight_.erase(in_flight_.begin(), in_flight_.begin() + finished);
}

// Nothing is left if as many buffers had been received before one sum as had been sent before the next.
void aggregator::drain() {
  std::array<std::int64_t, 2> sums{};
  std::int64_t received_before = -1;
  MPI_Request sum = MPI_REQUEST_NULL;
  for (;;) {
    do {
      for (int receiver = 0; receiver < std::ssize(rooms_); ++receiver) flush(receiver);
    } while (handle_arrivals());

    if (sum == MPI_REQUEST_NULL) {
      sums = {sent_, received_};
      MPI_Iallreduce(MPI_IN_PLACE, sums.data(), 2, MPI_INT64_T, MPI_SUM, comm_, &sum);
    }
    int done = 0;
    MPI_Test(&sum, &done, MPI_STATUS_IGNORE);
    if (done != 0 && std::exchange(received_before, sums[1]) == sums[0]) break;
  }
  tag_ = 1 - tag_;
}

alltoallv_rounds::alltoallv_rounds(MPI_Comm comm, int buffer_items)
    : comm_{comm}, stride_(buffer_items), rooms_(ranks_of(comm)), outgoing_(rooms_.size() * stride_) {
  for (auto* list : {&told_, &heard_, &sent_counts_, &sent_starts_, &counts_, &starts_})
    list->resize(rooms_.size());
  for (std::size_t to = 0; to < rooms_.size(); ++to)
    rooms_[to] = {&outgoing_[to * stride_], &outgoing_[to * stride_] + stride_};
}

void alltoallv_rounds::make_room() {
  if (!handling_) {
    round(true);
    return;
  }
  std::vector<queue_item> larger(2 * outgoing_.size());
  for (std::size_t to = 0; to < rooms_.size(); ++to) {
    queue_item* const first = &larger[2 * to * stride_];
    rooms_[to] = {std::copy(&outgoing_[to * stride_], rooms_[to].next, first), first + 2 * stride_};
  }
  outgoing_.swap(larger);
  stride_ *= 2;
}

/// Returns whether another round must follow.
bool alltoallv_rounds::round(bool producing) {
  bool busy = producing;
  for (std::size_t to = 0; to < rooms_.size(); ++to) {
    queue_item* const first = &outgoing_[to * stride_];
    sent_starts_[to] = static_cast<int>(to * stride_);
    sent_counts_[to] = static_cast<int>(std::exchange(rooms_[to].next, first) - first);
    busy |= sent_counts_[to] != 0;
  }
  std::ranges::transform(sent_counts_, told_.begin(), [&](int count) { return 2 * count + (busy ? 1 : 0); });
  MPI_Alltoall(told_.data(), 1, MPI_INT, heard_.data(), 1, MPI_INT, comm_);
  if (std::ranges::max(heard_) == 0) return false;

  std::ranges::transform(heard_, counts_.begin(), [](int word) { return word / 2; });
  std::exclusive_scan(counts_.begin(), counts_.end(), starts_.begin(), 0);
  incoming_.resize(std::max<std::size_t>(incoming_.size(), starts_.back() + counts_.back()));
  MPI_Alltoallv(outgoing_.data(), sent_counts_.data(), sent_starts_.data(), MPI_UINT64_T, incoming_.data(),
                counts_.data(), starts_.data(), MPI_UINT64_T, comm_);
  handling_ = true;
  for (int from = 0; from < std::ssize(counts_); ++from)
    handle_(from, std::span{incoming_}.subspan(starts_[from], counts_[from]));
  handling_ = false;
  return true;
}

}  // namespace herald::bench::layers
