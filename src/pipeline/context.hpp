#pragma once

#include "base/fail.hpp"
#include "base/patience.hpp"
#include "base/stopwatch.hpp"
#include "pipeline/engine.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

namespace herald::detail {

class context;

struct notifier_state : profile {
  std::shared_ptr<context> home;
  stopwatch watch;

  /// Looked up again if the context has had to start afresh.
  router& chosen(engine& core) {
    if (router_owner != &core) [[unlikely]] {
      cached_router = &core.routers.get(choice);
      router_owner = &core;
    }
    return *cached_router;
  }

  router* cached_router = nullptr;
  const engine* router_owner = nullptr;
};

/// A non-blocking call.
struct operation : job {
  enum class phase { queued, running, finished };

  notifier_state& caller() const { return static_cast<notifier_state&>(*owner); }

  /// Stops borrowing from the caller.
  void copy_input();

  std::shared_ptr<notifier_state> notifier;  ///< Keeps the caller alive.
  call input;
  task body;
  phase state = phase::queued;
  bool owns_input = false;
  bool abandoned = false;
  operation* next = nullptr;

  std::vector<int> senders;
  raw_inbox messages;

  std::vector<int> own_receivers;
  std::vector<std::size_t> own_offsets;
  byte_buffer own_values;
  std::string own_fault;
};

/// The lists of the collective operation that is running.
struct step_lists {
  transfers blocks;  ///< A borrowed block has no address yet.
  transfers bulk;
  local_copy own;  ///< What this rank sends itself.
  std::vector<const std::byte*> borrowed;
  bool single_copy = false;
  byte_buffer landing;
  byte_buffer scratch;
};

/// All that herald keeps for one of the user's communicators. It runs their calls first in, first out.
class context : public std::enable_shared_from_this<context> {
 public:
  /// Collective.
  explicit context(MPI_Comm user);

  /// Collective: finishes what is in flight, and gives everything back to MPI.
  void close();

  /// Finishes the calls in flight. Throws if the communicator is gone.
  engine& drained() {
    // Acquire: another call's wait may have run this queue dry, on another thread.
    if (in_flight_.load(std::memory_order_acquire) || !core_) [[unlikely]]
      drain();
    return *core_;
  }

  /// The same, and readies a blocking call.
  engine& acquire() {
    drained();
    core_->link.blocking = true;
    core_->stalls.begin_call();
    return *core_;
  }

  /// Runs a blocking call to its end, and throws its error. `begin` returns its task.
  template <class Begin>
  void run(job& work, Begin begin) {
    stopwatch& watch = static_cast<notifier_state&>(*work.owner).watch;
    task body = or_fail([&] {
      const stopwatch::sampled_lap timed{watch};
      return begin();
    });
    if (!body.done()) finish(work, body, watch);
    if (!work.error.empty()) [[unlikely]]
      throw error{work.error};
  }

  operation* start(const std::shared_ptr<notifier_state>& owner, const call& input, bool copy_input);
  bool test(operation& started);
  /// Hands over the result, if `out` has a place for it, and the error.
  std::string wait(operation* started, result out);
  /// Lets a call finish later without its caller. False if it still needs the caller's memory or functions.
  bool abandon(operation& started);

  /// Advances the calls that this thread has left in flight on other communicators.
  static void advance_all_but(const context* waiting);

  /// Null once closed.
  engine* core() const { return core_.get(); }

  MPI_Comm user_comm;
  int rank;
  int size;
  std::uint64_t id = 0;  ///< The same on all ranks.
  std::optional<std::uint64_t> first_identity;
  bool tuning_read = false;
  step_lists steps;
  std::optional<herald::notifier> one_shot;

  /// Guards the queue, and through it everything while calls are in flight.
  std::mutex lock;

 private:
  void finish(job& work, task& body, stopwatch& watch);
  std::unique_lock<std::mutex> lock_if_in_flight();
  void drain();
  void advance();
  void run_until(const operation* goal);
  void tend(job& work, task& body);
  void list_as_started_here();
  void start_afresh(job& work, task& body);
  void recycle(operation* finished);

  std::unique_ptr<engine> core_;
  std::atomic<bool> in_flight_ = false;
  operation* first_ = nullptr;
  operation* last_ = nullptr;
  std::vector<std::unique_ptr<operation>> spare_operations_;
  patience testing_;
};

/// The context of a user's communicator. Collective the first time.
std::shared_ptr<context> context_of(MPI_Comm comm);

/// Changes whenever a context closes, after which its communicator's handle may name another.
extern std::atomic<std::uint64_t> contexts_closed;

}  // namespace herald::detail
