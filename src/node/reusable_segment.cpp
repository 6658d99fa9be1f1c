#include "node/reusable_segment.hpp"

#include "base/bytes.hpp"

#include <boost/container/static_vector.hpp>

#include <algorithm>
#include <mutex>

namespace herald::detail {
namespace {

template <std::size_t Capacity>
class spare_segments {
 public:
  /// The newest that suits.
  template <class Suits>
  shared_segment take(Suits suits) {
    const std::scoped_lock guard{lock_};
    const auto found = std::ranges::find_if(newest_first_, suits);
    if (found == newest_first_.end()) return {};
    shared_segment taken = std::move(*found);
    newest_first_.erase(found);
    return taken;
  }

  /// Returns the one that makes room, if any.
  shared_segment keep(shared_segment segment) {
    const std::scoped_lock guard{lock_};
    newest_first_.insert(newest_first_.begin(), std::move(segment));
    newest_first_.erase(std::ranges::remove_if(newest_first_, &shared_segment::is_retired).begin(),
                        newest_first_.end());
    if (newest_first_.size() <= Capacity) return {};
    shared_segment oldest = std::move(newest_first_.back());
    newest_first_.pop_back();
    return oldest;
  }

 private:
  std::mutex lock_;
  boost::container::static_vector<shared_segment, Capacity + 1> newest_first_;
};

struct all_spares {
  spare_segments<4> created;
  spare_segments<64> attached;  // A halo has one from each neighbour on the node.
};

// Never destroyed, since MPI_Finalize may be called by another static object's destructor.
all_spares& the_spares() {
  static all_spares& spares = *new all_spares;
  return spares;
}

}  // namespace

reusable_segment reusable_segment::create(std::size_t size) {
  reusable_segment made;
  made.is_creator_ = true;
  made.segment_ = the_spares().created.take([size](shared_segment& spare) {
    // Acquire: its last users have finished with it. Only this process can add new ones.
    return spare.size() == round_up(size, page_bytes) && spare.users().load(std::memory_order_acquire) == 0;
  });
  if (!made) made.segment_ = shared_segment::create(size);
  made.share_with(1);
  return made;
}

// A rank that never attaches stays counted, and so only keeps the segment from being used again.
segment_address reusable_segment::share_with(int ranks) {
  if (segment_) segment_.users() += ranks;
  return segment_.address();
}

reusable_segment reusable_segment::attach(const segment_address& address) {
  reusable_segment found;
  found.segment_ = the_spares().attached.take(
      [&](const shared_segment& spare) { return spare.address().token == address.token; });
  if (!found) found.segment_ = shared_segment::attach(address);
  return found;
}

reusable_segment::~reusable_segment() {
  if (!segment_) return;
  segment_.users().fetch_sub(1, std::memory_order_release);
  if (runs_under_valgrind()) return;  // Next time, another rank may write where this one has.
  if (!is_creator_) {
    the_spares().attached.keep(std::move(segment_));
  } else if (shared_segment oldest = the_spares().created.keep(std::move(segment_))) {
    oldest.retire();
  }
}

}  // namespace herald::detail
