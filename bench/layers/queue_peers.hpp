#pragma once

// What a code would write in place of `message_queue`, in plain MPI. Both have its interface, bound the
// producer's memory, and allocate nothing in steady state. Neither checks its input.

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace herald::bench::layers {

using queue_item = std::uint64_t;

/// Takes many items at a time, so that the loop over them is compiled with the user's handler.
using batch_handler = std::function<void(int sender, std::span<const queue_item> items)>;

template <class Handler>
batch_handler for_batches(Handler& handle) {
  return [&handle](int sender, std::span<const queue_item> items) {
    for (const queue_item item : items) handle(sender, item);
  };
}

/// Where the next item for one receiver goes.
struct queue_room {
  queue_item* next = nullptr;
  queue_item* end = nullptr;
};

/// Sends each receiver's buffer when it is full or the rank is idle, with no rounds. Ends by Mattern's
/// four-counter method, on `MPI_Iallreduce`.
class aggregator {
 public:
  aggregator(MPI_Comm comm, int buffer_items);
  aggregator(const aggregator&) = delete;
  aggregator& operator=(const aggregator&) = delete;
  ~aggregator();

  void run(auto produce, auto handle) {
    handle_ = for_batches(handle);
    produce();
    drain();
  }

  void send(int receiver, queue_item item) {
    queue_room& room = rooms_[receiver];
    *room.next++ = item;
    if (room.next == room.end) send_full(receiver);
  }

 private:
  using buffer = std::vector<queue_item>;

  void send_full(int receiver);
  void flush(int receiver);
  bool handle_arrivals();
  void reclaim_sent();
  void drain();

  int buffer_items_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  std::vector<queue_room> rooms_;
  std::vector<buffer> filling_, spare_, in_flight_;
  std::vector<MPI_Request> sends_;  // Of `in_flight_`.
  std::vector<std::pair<buffer, std::size_t>> own_;
  // Runs alternate between two tags, since another rank may start its next before this one ends.
  std::array<buffer, 2> landing_;
  std::array<MPI_Request, 2> receives_{};
  int tag_ = 0;
  std::int64_t sent_ = 0, received_ = 0;
  batch_handler handle_;
  bool handling_ = false;
};

/// Rounds of `MPI_Alltoall` and `MPI_Alltoallv`. Items are sent from where they were put, and whether
/// anything is left travels with the counts.
class alltoallv_rounds {
 public:
  alltoallv_rounds(MPI_Comm comm, int buffer_items);

  void run(auto produce, auto handle) {
    handle_ = for_batches(handle);
    produce();
    while (round(false)) {
    }
  }

  void send(int receiver, queue_item item) {
    queue_room& room = rooms_[receiver];
    *room.next++ = item;
    if (room.next == room.end) make_room();
  }

 private:
  void make_room();
  bool round(bool producing);

  MPI_Comm comm_;
  std::size_t stride_;  // Each receiver's part of `outgoing_`.
  std::vector<queue_room> rooms_;
  std::vector<queue_item> outgoing_, incoming_;
  std::vector<int> told_, heard_, sent_counts_, sent_starts_, counts_, starts_;
  batch_handler handle_;
  bool handling_ = false;
};

}  // namespace herald::bench::layers
