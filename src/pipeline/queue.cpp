// A communicator's non-blocking calls. They advance whenever their thread waits inside herald, on any
// communicator, so that ranks may wait for them in different orders.

#include "pipeline/context.hpp"

namespace herald::detail {
namespace {

// The communicators on which this thread has left calls in flight. Null once the thread's objects are gone,
// which for the main thread is before a static object's destructor can call MPI_Finalize.
std::vector<std::weak_ptr<context>>* started_here() {
  constinit thread_local bool gone = false;
  struct list : std::vector<std::weak_ptr<context>> {
    ~list() { gone = true; }
  };
  if (gone) return nullptr;
  thread_local list contexts;
  return &contexts;
}

constexpr const char* freed = "herald: the notifier's communicator has been freed, or MPI has been finalized";

}  // namespace

void operation::copy_input() {
  owns_input = true;
  own_values.assign(input.values.begin(), input.values.end());
  input.values = {own_values.data(), own_values.size()};
  if (state != phase::queued) return;  // The rest has been read.
  own_receivers.assign(input.receivers.begin(), input.receivers.end());
  own_offsets.assign(input.offsets.begin(), input.offsets.end());
  input.receivers = own_receivers;
  input.offsets = own_offsets;
}

// With nothing in flight, no other thread comes here. Acquire: one may have just run the queue dry.
std::unique_lock<std::mutex> context::lock_if_in_flight() {
  return in_flight_.load(std::memory_order_acquire) ? std::unique_lock{lock}
                                                    : std::unique_lock{lock, std::defer_lock};
}

[[gnu::hot]] operation* context::start(const std::shared_ptr<notifier_state>& owner, const call& input,
                                       bool copy_input) {
  std::unique_lock guard = lock_if_in_flight();
  if (!core_) throw error{freed};
  if (spare_operations_.empty()) spare_operations_.push_back(std::make_unique<operation>());
  operation& fresh = *spare_operations_.back();
  fresh.owner = owner.get();
  fresh.agreed = terms_of(input);
  fresh.input = input;
  fresh.state = operation::phase::queued;
  if (!input.fault.empty()) fresh.input.fault = fresh.own_fault = input.fault;
  fresh.owns_input = false;
  if (copy_input) fresh.copy_input();
  fresh.notifier = owner;

  last_ = (first_ == nullptr ? first_ : last_->next) = spare_operations_.back().release();
  spare_operations_.pop_back();
  core_->link.blocking = false;
  advance();
  if (first_ == nullptr) return &fresh;

  if (!guard.owns_lock()) guard.lock();
  in_flight_.store(true, std::memory_order_relaxed);  // The lock orders it.
  list_as_started_here();
  return &fresh;
}

void context::list_as_started_here() {
  auto* listed = started_here();
  if (listed == nullptr) return;
  std::erase_if(*listed, [](const std::weak_ptr<context>& entry) {
    const std::shared_ptr<context> other = entry.lock();
    return !other || !other->in_flight_.load(std::memory_order_relaxed);  // Whoever starts one lists it.
  });
  const auto is_this = [&](const std::weak_ptr<context>& entry) { return entry.lock().get() == this; };
  if (std::ranges::none_of(*listed, is_this)) listed->push_back(weak_from_this());
}

[[gnu::hot]] void context::advance() {
  while (first_ != nullptr) {
    operation& current = *first_;
    if (current.state == operation::phase::queued) {
      current.state = operation::phase::running;
      core_->stalls.begin_call();
      current.body = or_fail([&] {
        return exchange(*core_, current, current.caller().chosen(*core_), current.input,
                        {&current.senders, &current.messages});
      });
    } else if (!current.body.done()) {
      core_->link.resume();
    }
    if (!current.body.done()) return;

    current.body = {};
    current.state = operation::phase::finished;
    first_ = std::exchange(current.next, nullptr);
    if (current.abandoned) recycle(&current);
  }
  in_flight_.store(false, std::memory_order_release);  // Pairs with `drained`.
}

// With no goal, until the queue is empty.
void context::run_until(const operation* goal) {
  const auto reached = [&] {
    return goal != nullptr ? goal->state == operation::phase::finished : first_ == nullptr;
  };
  core_->link.blocking = goal == nullptr || goal == last_;
  for (patience idle; !reached();) {
    advance();
    if (!simulated && !reached() && idle.wait(core_->link.reason())) tend(*first_, first_->body);
  }
}

void context::drain() {
  const std::scoped_lock guard{lock};
  if (!core_) throw error{freed};
  run_until(nullptr);
}

bool context::test(operation& started) {
  const std::scoped_lock guard{lock};
  if (started.state != operation::phase::finished) advance();
  if (started.state == operation::phase::finished) return true;
  // The caller may well be polling in a loop.
  if (!simulated) {
    testing_.wait(core_->link.reason());
    tend(*first_, first_->body);
  }
  return false;
}

[[gnu::hot]] std::string context::wait(operation* started, result out) {
  const std::unique_lock guard = lock_if_in_flight();
  if (started->state != operation::phase::finished) {
    const stopwatch::lap timed{started->caller().watch};
    run_until(started);
  }
  std::string failure = std::move(started->error);
  if (failure.empty()) {
    if (out.senders != nullptr) out.senders->swap(started->senders);
    if (out.messages != nullptr) out.messages->swap(started->messages);
  }
  recycle(started);
  return failure;
}

bool context::abandon(operation& started) {
  const std::scoped_lock guard{lock};
  const bool running = started.state == operation::phase::running;
  const profile& caller = started.caller();
  const bool would_call_back = caller.settings.before_stage || (caller.choice.callback && !running);
  if (started.state == operation::phase::finished || would_call_back) return false;
  if (!started.owns_input) {
    if (running && core_->input_lent) return false;
    const auto borrowed = started.input.values;
    started.copy_input();
    if (running) core_->departures.rebase(borrowed, started.own_values.data(), core_->call);
  }
  started.abandoned = true;
  return true;
}

void context::recycle(operation* finished) {
  constexpr std::size_t most_spares = 16;
  std::unique_ptr<operation> spare{finished};
  const std::size_t pinned = spare->messages.capacity() + spare->own_values.capacity();
  if (!core_ || spare_operations_.size() == most_spares || pinned > kept_scratch_bytes) return;
  spare->notifier.reset();
  spare->error.clear();
  spare->abandoned = false;
  spare_operations_.push_back(std::move(spare));
}

void context::advance_all_but(const context* waiting) {
  const auto* listed = started_here();
  for (std::size_t i = 0; listed != nullptr && i < listed->size(); ++i) {
    const std::shared_ptr<context> other = (*listed)[i].lock();
    if (!other || other.get() == waiting) continue;
    const std::unique_lock guard{other->lock, std::try_to_lock};
    // The lock orders the flag.
    if (guard.owns_lock() && other->in_flight_.load(std::memory_order_relaxed)) other->advance();
  }
}

}  // namespace herald::detail
