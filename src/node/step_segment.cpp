#include "node/step_segment.hpp"

#include "base/bytes.hpp"

#include <algorithm>
#include <array>
#include <mutex>

namespace herald::detail {
namespace {

struct spare_segments {
  template <class Suits>
  shared_segment take(Suits suits) {
    const std::scoped_lock guard{lock};
    const auto found =
        std::ranges::find_if(newest_first, [&](shared_segment& each) { return each && suits(each); });
    return found != newest_first.end() ? std::move(*found) : shared_segment{};
  }

  /// Returns the one that makes room, if any.
  shared_segment keep(shared_segment segment) {
    const std::scoped_lock guard{lock};
    for (shared_segment& place : newest_first) {
      if (segment) std::swap(segment, place);
    }
    return segment;
  }

  std::mutex lock;
  std::array<shared_segment, 2> newest_first;
};

// Never destroyed, since MPI_Finalize may be called by another static object's destructor.
spare_segments& the_spares() {
  static spare_segments& spares = *new spare_segments;
  return spares;
}

}  // namespace

step_segment step_segment::create(std::size_t size, std::size_t zeroed) {
  step_segment made;
  made.segment_ = the_spares().take([size](shared_segment& spare) {
    int nobody = 0;  // Acquire: the ranks of its last communicator have finished with it.
    return spare.size() == round_up(size, page_bytes) &&
           spare.users().compare_exchange_strong(nobody, 1, std::memory_order_acquire);
  });
  if (made) {
    std::memset(made.data(), 0, zeroed);
  } else {
    made.segment_ = shared_segment::create(size);
    if (made) made.segment_.users() = 1;
  }
  return made;
}

step_segment step_segment::attach(const segment_address& address) {
  step_segment found;
  found.segment_ =
      the_spares().take([&](const shared_segment& spare) { return spare.address().token == address.token; });
  if (!found) found.segment_ = shared_segment::attach(address);
  if (found) ++found.segment_.users();  // Its creator holds it until all have attached.
  return found;
}

step_segment::~step_segment() {
  if (!segment_) return;
  segment_.users().fetch_sub(1, std::memory_order_release);
  // In the next communicator, another rank may write where this one has.
  if (!runs_under_valgrind()) the_spares().keep(std::move(segment_));
}

}  // namespace herald::detail
