#include "helpers/halo/core.hpp"

#include "node/locate.hpp"

#include <unordered_set>

namespace herald::detail {
namespace {

/// Each rank picks the tag on which it receives, so a halo can give its tag back without telling anybody.
class halo_tags {
 public:
  static halo_tags& of(communicator& home) {
    if (!home.halo_tags) home.halo_tags = std::make_shared<halo_tags>();
    return *static_cast<halo_tags*>(home.halo_tags.get());
  }

  // Tags go round, and skip any with a message that a halo of the past has left unread.
  std::optional<int> take(const private_comm& comm) {
    const std::scoped_lock guard{lock_};
    for (int tried = 0; tried <= comm.last_tag - comm.first_halo_tag; ++tried) {
      latest_ = latest_ < comm.first_halo_tag || latest_ == comm.last_tag ? comm.first_halo_tag : latest_ + 1;
      if (taken_.contains(latest_)) continue;
      int unread = 0;
      check(MPI_Iprobe(MPI_ANY_SOURCE, latest_, comm.handle, &unread, MPI_STATUS_IGNORE), "MPI_Iprobe");
      if (unread == 0) return *taken_.insert(latest_).first;
    }
    return {};
  }

  void give_back(int tag) {
    const std::scoped_lock guard{lock_};
    taken_.erase(tag);
  }

 private:
  std::mutex lock_;  // A halo in flight may end on any thread.
  std::unordered_set<int> taken_;
  int latest_ = 0;
};

std::atomic<int> halos_with_segments = 0;

}  // namespace

halo_core::halo_core(const notifier& n)
    : comm{state_of(n)->home->drained().comm.handle},
      rank{n.rank()},
      chunk_bytes{state_of(n)->settings.chunk_bytes},
      tag{halo_tags::of(*state_of(n)->home).take(state_of(n)->home->drained().comm)},
      notifier_{state_of(n)},
      home_{*notifier_->home} {
  int level = MPI_THREAD_MULTIPLE;
  if (world_rank() >= 0) check(MPI_Query_thread(&level), "MPI_Query_thread");
  has_threads_ = level == MPI_THREAD_MULTIPLE;
}

halo_core::~halo_core() {
  if (tag) halo_tags::of(home_).give_back(*tag);
  if (has_segment_) --halos_with_segments;
}

// The simulator charges nothing for memory accesses, so there all neighbours are timed as messages.
bool halo_core::may_share_memory_with(int peer) const {
  return !simulated && peer != rank && notifier_->family != family::classic &&
         home_.hosts->node_of(peer) == home_.hosts->node_of(rank) && shared_memory_is_allowed();
}

bool halo_core::claim_segment() {
  constexpr int for_a_node = 2048;  // Half of Linux's default limit.
  const int ranks_here = home_.hosts->size_of(home_.hosts->node_of(rank));
  if (!has_segment_ && halos_with_segments < std::max(for_a_node / ranks_here, 1)) {
    ++halos_with_segments;
    has_segment_ = true;
  }
  return has_segment_;
}

void halo_core::count(const counters& more) const {
  // Another thread may be advancing one of the notifier's own calls.
  const auto guard = has_threads_ ? std::unique_lock{home_.lock} : std::unique_lock<std::mutex>{};
  counters& tally = notifier_->tally;
  tally.calls += more.calls;
  tally.messages += more.messages;
  tally.bytes += more.bytes;
  tally.messages_received += more.messages_received;
  tally.bytes_received += more.bytes_received;
  tally.mpi_messages += more.mpi_messages;
  tally.mpi_bytes += more.mpi_bytes;
}

void halo_core::leave_in_flight(std::unique_lock<std::mutex>& guard) {
  if (!guard.owns_lock()) guard.lock();
  if (in_background_.load(std::memory_order_relaxed)) return;  // The lock orders it.
  in_background_.store(true, std::memory_order_relaxed);
  ++home_.halos_in_flight;
  enlist();
}

[[gnu::noinline]] void halo_core::attend() {
  if (in_background_.load(std::memory_order_relaxed)) advance_all();  // If so, the caller has the lock.
  home_.attend_to_others(this);
}

bool halo_core::advance_in_background() {
  if (advance_all()) return true;
  --home_.halos_in_flight;
  in_background_.store(false, std::memory_order_release);  // Pairs with `lock_if_needed`.
  return false;
}

}  // namespace herald::detail
