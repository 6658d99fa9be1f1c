// A communicator's non-blocking calls. They advance whenever their thread waits inside herald, on any
// communicator, so that ranks may wait for them in different orders.

#include "pipeline/context.hpp"

namespace herald::detail {
namespace {

// The communicators on which this thread has started calls.
std::vector<std::weak_ptr<context>>& started_here() {
  thread_local std::vector<std::weak_ptr<context>> contexts;
  return contexts;
}

constexpr const char* freed = "herald: the notifier's communicator has been freed, or MPI has been finalized";

}  // namespace

void operation::copy_input() {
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
  if (copy_input) fresh.copy_input();
  fresh.notifier = owner;

  last_ = (first_ == nullptr ? first_ : last_->next) = spare_operations_.back().release();
  spare_operations_.pop_back();
  core_->link.blocking = false;
  advance();
  if (first_ == nullptr) return &fresh;

  if (!guard.owns_lock()) guard.lock();
  in_flight_.store(true, std::memory_order_relaxed);  // The lock orders it.
  if (listed_by_ != std::this_thread::get_id()) {
    std::erase_if(started_here(), [](const std::weak_ptr<context>& listed) { return listed.expired(); });
    started_here().push_back(weak_from_this());
    listed_by_ = std::this_thread::get_id();
  }
  return &fresh;
}

[[gnu::hot]] void context::advance() {
  while (first_ != nullptr) {
    operation& current = *first_;
    if (current.state == operation::phase::queued) {
      current.state = operation::phase::running;
      core_->stalls.begin_call();
      current.body = exchange(*core_, current, current.caller().chosen(*core_), current.input,
                              {&current.senders, &current.messages});
    } else if (!current.body.done()) {
      core_->link.resume();
    }
    if (!current.body.done()) return;

    current.body = {};
    current.state = operation::phase::finished;
    first_ = std::exchange(current.next, nullptr);
    if (current.abandoned) recycle(&current);
  }
  in_flight_.store(false, std::memory_order_release);  // Pairs with `acquire`.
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
  if (started.state == operation::phase::finished || (running && core_->input_lent)) return false;
  if (started.input.values.data() != started.own_values.data() || started.input.values.empty()) {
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

void context::advance_other_communicators() {
  std::erase_if(started_here(), [&](const std::weak_ptr<context>& listed) {
    const std::shared_ptr<context> other = listed.lock();
    if (!other) return true;
    if (other.get() == this) return false;
    const std::unique_lock guard{other->lock, std::try_to_lock};
    if (!guard.owns_lock()) return false;
    if (other->in_flight_.load(std::memory_order_relaxed)) {  // The lock orders it.
      other->advance();
      return false;
    }
    other->listed_by_ = {};
    return true;
  });
}

}  // namespace herald::detail
