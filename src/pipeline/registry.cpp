// herald's state hangs on the user's communicator as an attribute. MPI runs an attribute's callback on each
// rank at another time, so freeing a communicator waits for nobody. What must wait is left to MPI_Finalize.

#include "mpi/window.hpp"
#include "pipeline/communicator.hpp"

#include <unordered_map>

namespace herald::detail {

std::atomic<std::uint64_t> communicators_released = 0;

namespace {

struct registry {
  std::mutex lock;
  std::unordered_map<MPI_Comm, std::shared_ptr<communicator>> open;
  std::vector<std::shared_ptr<communicator>> finalized;  // Kept, since MPI may no longer be called.
  bool watches_finalize = false;
  bool finalizing = false;
};

// Never destroyed, since MPI_Finalize may be called by another static object's destructor.
registry& all_communicators() {
  static registry& all = *new registry;
  return all;
}

// Polls `ready` while all work in flight advances.
template <class Ready>
void wait_in_registry(const char* operation, Ready ready) {
  deadline limit{deadline::user_limit()};
  for (backoff idle; !ready(background_work::advance_all_but(nullptr));) {
    if (idle.pause(waiting_for::mpi) && limit.has_passed()) limit.give_up(operation, {});
  }
}

int on_comm_free(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*extra*/) noexcept {
  return or_fail([attribute] {
    registry& all = all_communicators();
    std::unique_lock guard{all.lock};
    const std::shared_ptr<communicator> freed =
        std::move(all.open.extract(static_cast<communicator*>(attribute)->user_comm).mapped());
    if (all.finalizing) all.finalized.push_back(freed);
    const bool finalize_is_watched = all.watches_finalize;
    guard.unlock();

    // Relaxed: MPI orders it before any reuse of the handle.
    communicators_released.fetch_add(1, std::memory_order_relaxed);
    if (freed->on_release) std::exchange(freed->on_release, {})();
    if (simulated && all.finalizing) return MPI_SUCCESS;
    freed->release();
    if (all.finalizing) return MPI_SUCCESS;
    // A session gives no notice of its end, so there nothing can be left for later.
    wait_in_registry("MPI_Comm_free", [&](bool) { return finalize_is_watched || freed->is_closed(); });
    return MPI_SUCCESS;
  });
}

// The attributes of MPI_COMM_SELF go first, while MPI still works.
int on_finalize(MPI_Comm /*comm*/, int /*key*/, void* /*attribute*/, void* /*extra*/) noexcept {
  return or_fail([] {
    registry& all = all_communicators();
    all.finalizing = true;
    if (simulated) return MPI_SUCCESS;  // SimGrid refuses MPI calls by now.
    for (const auto& [user, open] : all.open) open->finalize();
    wait_in_registry("MPI_Finalize", [](bool work_is_left) { return !work_is_left; });
    counter_window::free_all();
    return MPI_SUCCESS;
  });
}

void call_when_freed(MPI_Comm comm, MPI_Comm_delete_attr_function* callback, void* attribute) {
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, nullptr), "MPI_Comm_create_keyval");
  check(MPI_Comm_set_attr(comm, key, attribute), "MPI_Comm_set_attr");
  check(MPI_Comm_free_keyval(&key), "MPI_Comm_free_keyval");  // It lasts as long as its attribute.
}

void require_usable(MPI_Comm comm) {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized != 0) throw error{"herald: MPI has been finalized"};
  if (comm == MPI_COMM_NULL) throw error{"herald: the communicator is MPI_COMM_NULL"};
  // Without MPI_Init, any other communicator is from a session.
  if ((comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) && world_rank() < 0)
    throw error{"herald: MPI has not been initialized"};
  int inter = 0;
  check(MPI_Comm_test_inter(comm, &inter), "MPI_Comm_test_inter");
  if (inter != 0) throw error{"herald: the communicator is an intercommunicator"};
}

// Copying a communicator blocks, and a rank may be late for it because it waits for one of this rank's calls
// in flight. So the ranks meet first.
void meet(MPI_Comm comm) {
  if (simulated) return;  // Its MPI_Ibarrier is no barrier.
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Ibarrier(comm, &request), "MPI_Ibarrier");
  wait_in_registry("the first call on a communicator", [&](bool) {
    int met = 0;
    check(MPI_Test(&request, &met, MPI_STATUS_IGNORE), "MPI_Test");
    return met != 0;
  });
}

}  // namespace

std::shared_ptr<communicator> communicator::of(MPI_Comm user) {
  require_usable(user);
  registry& all = all_communicators();
  std::unique_lock guard{all.lock};
  if (const auto known = all.open.find(user); known != all.open.end()) return known->second;
  if (world_rank() >= 0 && !std::exchange(all.watches_finalize, true))
    call_when_freed(MPI_COMM_SELF, on_finalize, nullptr);
  guard.unlock();

  meet(user);
  auto made = std::make_shared<communicator>(user);
  if (all.finalizing) made->finalize_at_once();
  advance_all_but(nullptr);  // The ranks have met, so what they freed before can now close.
  call_when_freed(user, on_comm_free, made.get());
  guard.lock();
  return all.open[user] = made;
}

}  // namespace herald::detail
