// A context hangs on its communicator as an attribute, and closes with it or at MPI_Finalize. Both are
// collective, so nothing that a user destroys ever has to communicate.

#include "pipeline/context.hpp"

#include <unordered_map>

namespace herald::detail {

std::atomic<std::uint64_t> contexts_closed = 0;

namespace {

struct registry {
  std::mutex lock;
  std::unordered_map<void*, std::shared_ptr<context>> open;
  int key = MPI_KEYVAL_INVALID;
  bool finalizing = false;
};

// Never destroyed, since MPI_Finalize may be called by another static object's destructor.
registry& all() {
  static registry& contexts = *new registry;
  return contexts;
}

void close(context& done) {
  contexts_closed.fetch_add(1, std::memory_order_relaxed);  // MPI orders it before any reuse of the handle.
  done.close();
}

int on_comm_free(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*extra*/) {
  std::unique_lock guard{all().lock};
  const auto entry = all().open.extract(attribute);
  guard.unlock();
  if (entry) close(*entry.mapped());
  return MPI_SUCCESS;
}

// The attributes of MPI_COMM_SELF go first, while MPI still works.
int on_finalize(MPI_Comm /*comm*/, int /*key*/, void* /*attribute*/, void* /*extra*/) {
  all().finalizing = true;
  std::vector<std::shared_ptr<context>> left;
  for (auto& [attribute, open] : std::exchange(all().open, {})) left.push_back(open);
  // Closing can block, so all ranks go in one order, whatever order their threads began in.
  std::ranges::sort(left, {}, &context::id);
  if (simulated) return MPI_SUCCESS;  // SimGrid refuses MPI calls by now.
  for (const auto& open : left) close(*open);
  return MPI_Comm_free_keyval(&all().key);
}

void watch_for_finalize() {
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &all().key, nullptr),
        "MPI_Comm_create_keyval");
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr), "MPI_Comm_create_keyval");
  check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), "MPI_Comm_set_attr");
  check(MPI_Comm_free_keyval(&key), "MPI_Comm_free_keyval");
}

void require_usable(MPI_Comm comm) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0) throw error{"herald: MPI has not been initialized"};
  if (ended != 0 || all().finalizing) throw error{"herald: MPI has been finalized"};
  if (comm == MPI_COMM_NULL) throw error{"herald: the communicator is MPI_COMM_NULL"};
  int inter = 0;
  check(MPI_Comm_test_inter(comm, &inter), "MPI_Comm_test_inter");
  if (inter != 0) throw error{"herald: the communicator is an intercommunicator"};
}

// Duplicating a communicator blocks, and a rank may be late for it because it waits for one of this rank's
// calls in flight. So the ranks meet first.
void meet(MPI_Comm comm) {
  if (simulated) return;  // Its MPI_Ibarrier is no barrier.
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Ibarrier(comm, &request), "MPI_Ibarrier");
  patience idle;
  for (int met = 0; met == 0; idle.wait(waiting_for::mpi)) {
    context::advance_all_but(nullptr);
    check(MPI_Test(&request, &met, MPI_STATUS_IGNORE), "MPI_Test");
  }
}

}  // namespace

std::shared_ptr<context> context_of(MPI_Comm comm) {
  require_usable(comm);
  [[maybe_unused]] static const bool watching = (watch_for_finalize(), true);

  void* attribute = nullptr;
  int found = 0;
  check(MPI_Comm_get_attr(comm, all().key, static_cast<void*>(&attribute), &found), "MPI_Comm_get_attr");
  if (found != 0) return static_cast<context*>(attribute)->shared_from_this();

  meet(comm);
  auto made = std::make_shared<context>(comm);
  check(MPI_Comm_set_attr(comm, all().key, made.get()), "MPI_Comm_set_attr");
  const std::scoped_lock guard{all().lock};
  return all().open[made.get()] = made;
}

}  // namespace herald::detail
