#pragma once

#include <herald/error.hpp>

#include "base/fail.hpp"
#include "pipeline/monitor.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/progress.hpp"
#include "pipeline/queued_call.hpp"
#include "pipeline/recording.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

namespace herald::detail {

/// All that herald keeps for one of the user's communicators. It runs their calls first in, first out.
///
/// `lock` guards everything while calls are in flight, and from the time that the communicator closes.
/// Otherwise only the one thread that may use the communicator comes here.
class communicator final : public background_work {
 public:
  /// Collective the first time. See registry.cpp.
  static std::shared_ptr<communicator> of(MPI_Comm user);

  /// Collective.
  explicit communicator(MPI_Comm user);

  // Blocking calls: communicator.cpp.

  /// Finishes the calls in flight. Throws if the user's communicator is gone.
  pipeline& drained() {
    // Acquire: another call's wait may have run this queue dry, on another thread.
    if (needs_lock_.load(std::memory_order_acquire)) [[unlikely]]
      drain();
    return *pipeline_;
  }

  pipeline& begin_blocking_call() {
    drained();
    pipeline_->comm.blocking = true;
    pipeline_->x.long_data.may_lend = true;
    connection_->watch.begin_call();
    return *pipeline_;
  }

  /// Runs the task that `begin` returns to its end, and throws its error.
  template <class Begin>
  void run(call_state& state, Begin begin) {
    task body = or_fail([&] {
      const stopwatch::sampled_lap timed{state.owner->watch};
      return begin();
    });
    if (!body.done()) finish(state, body);
    if (!state.error.empty()) [[unlikely]]
      throw_error(state);
  }

  /// The pipeline as it is now. Null once the user's communicator is gone and its calls have finished.
  pipeline* current() const { return pipeline_.get(); }

  // Non-blocking calls: queue.cpp.

  queued_call* start(const std::shared_ptr<notifier_state>& owner, const call& input, bool copy_input);
  bool test(queued_call& started);

  /// Hands over the result, if `out` has a place for it, and the error.
  std::string wait(queued_call* started, result out, bool unwinding = false);

  /// Lets a call finish later without its caller. False if it still needs the caller's memory or functions.
  bool abandon(queued_call& started);

  // The end: communicator.cpp. Neither waits; what is left goes on in the background.

  /// The user has freed the communicator.
  void release();

  /// MPI_Finalize has begun. The callbacks that it runs later may still make calls.
  void finalize();

  /// For a communicator that such a callback makes: nothing may be left for later.
  void finalize_at_once();

  bool is_open() const;
  bool is_closed();

  // For waits outside the pipeline.

  /// Drives MPI, and advances all work in flight but `waiting`.
  void attend_to_others(const background_work* waiting);

  const MPI_Comm user_comm;
  int rank;
  int size;
  std::optional<topology> hosts;  ///< Known once the first notifier has been made.
  tuning tuned;
  bool tuning_read = false;
  std::optional<recording> recorded;
  std::optional<deadline::seconds> timeout = deadline::user_limit();

  // What the layers above keep here.
  void* default_notifier = nullptr;
  std::function<void()> on_release;
  std::vector<const void*> unused_directories;
  std::shared_ptr<void> halo_tags;
  std::atomic<int> halos_in_flight = 0;  ///< The private communicator stays until there are none.

 private:
  struct connection {
    explicit connection(MPI_Comm original) : comm{original} {}

    private_comm comm;
    monitor watch{comm};
  };

  void finish(call_state& state, task& body);
  [[noreturn]] void throw_error(const call_state& state);
  void attend(call_state& state, task& body);
  void check_deadline(deadline& limit, const call_state& state, const task& body, const char* why);
  void restart(call_state& state, task& body);
  void require_open() const;
  bool advance_in_background() override;
  bool advance_closing();

  std::unique_lock<std::mutex> lock_if_needed();
  void drain();
  void run_until(const queued_call* goal, bool unwinding);
  void begin_first(bool may_lend);
  bool advance_first(bool may_lend);
  bool pop_if_done();
  void take_input(queued_call& started);
  void recycle(queued_call* finished);

  std::unique_ptr<connection> connection_;
  std::unique_ptr<pipeline> pipeline_;
  std::atomic<bool> needs_lock_ = false;
  bool released_ = false;
  bool finalizing_ = false;
  queued_call* first_ = nullptr;
  queued_call* last_ = nullptr;
  std::vector<std::unique_ptr<queued_call>> spare_calls_;
  backoff testing_;
};

/// Changes whenever a communicator is released, after which its handle may name another.
extern std::atomic<std::uint64_t> communicators_released;

}  // namespace herald::detail
