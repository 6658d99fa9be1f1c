// A communicator's non-blocking calls.
//
// A call borrows its input. Only a wait that runs it to its end, and its own `test`, may lend that memory on
// to MPI or other ranks. Any other progress first takes a copy, so that the caller can still drop the handle.

#include "pipeline/communicator.hpp"
#include "pipeline/inbox_storage.hpp"

namespace herald::detail {

void communicator::take_input(queued_call& started) {
  if (std::exchange(started.owns_input, true)) return;
  call& input = started.input;
  started.own_values.append(input.values);
  if (started.state == queued_call::phase::running) {  // It has read the rest.
    pipeline_->rebase(input.values, started.own_values.data());
  } else {
    started.own_receivers.append(input.receivers);
    started.own_offsets.append(input.offsets);
    input.receivers = started.own_receivers;
    input.offsets = started.own_offsets;
  }
  input.values = started.own_values;
}

// Acquire: another thread may have just run the queue dry.
std::unique_lock<std::mutex> communicator::lock_if_needed() {
  return needs_lock_.load(std::memory_order_acquire) ? std::unique_lock{lock}
                                                     : std::unique_lock{lock, std::defer_lock};
}

[[gnu::hot]] queued_call* communicator::start(const std::shared_ptr<notifier_state>& owner, const call& input,
                                              bool copy_input) {
  std::unique_lock guard = lock_if_needed();
  if (guard.owns_lock()) require_open();
  if (spare_calls_.empty()) spare_calls_.push_back(std::make_unique<queued_call>());
  queued_call& fresh = *spare_calls_.back().release();
  spare_calls_.pop_back();
  fresh.owner = owner.get();
  fresh.notifier = owner;
  fresh.arguments = arguments_of(input);
  fresh.global = is_global(*owner, input);
  fresh.failed = false;
  fresh.input = input;
  fresh.state = queued_call::phase::queued;
  if (!input.fault.empty()) fresh.input.fault = fresh.own_fault = input.fault;
  if (copy_input) take_input(fresh);

  last_ = (first_ == nullptr ? first_ : last_->next) = &fresh;
  if (first_ != &fresh) return &fresh;
  pipeline_->comm.blocking = false;
  begin_first(copy_input);
  if (pop_if_done()) return &fresh;

  if (!guard.owns_lock()) guard.lock();
  needs_lock_.store(true, std::memory_order_relaxed);  // The lock orders it.
  enlist();
  return &fresh;
}

void communicator::begin_first(bool may_lend) {
  queued_call& current = *first_;
  current.state = queued_call::phase::running;
  connection_->watch.begin_call();
  pipeline_->x.long_data.may_lend = may_lend;
  current.body = or_fail([&] {
    return pipeline_->run_sparse_call(current, current.input, {&current.senders, &current.messages});
  });
}

// True if the first call has finished.
bool communicator::advance_first(bool may_lend) {
  queued_call& current = *first_;
  const bool running = current.state == queued_call::phase::running;
  rendezvous& long_data = pipeline_->x.long_data;
  or_fail([&] {
    if (!may_lend && !(running && long_data.lent)) take_input(current);
    if (running) long_data.allow_lending();
  });
  if (!running) {
    begin_first(true);
  } else if (!current.body.done()) {
    pipeline_->comm.resume();
  }
  return pop_if_done();
}

bool communicator::pop_if_done() {
  queued_call& current = *first_;
  if (!current.body.done()) return false;
  current.body = {};
  current.state = queued_call::phase::finished;
  pipeline_->release_scratch();
  first_ = std::exchange(current.next, nullptr);
  if (current.abandoned) recycle(&current);
  if (first_ == nullptr && !released_ && !finalizing_)
    needs_lock_.store(false, std::memory_order_release);  // Pairs with `drained`.
  return true;
}

// With no goal, until the queue is empty.
void communicator::run_until(const queued_call* goal, bool unwinding) {
  // The other ranks may be waiting for this one somewhere else.
  constexpr deadline::seconds while_unwinding{10};
  deadline limit{unwinding ? timeout.value_or(while_unwinding) : timeout};
  const char* const why =
      unwinding ? "an exception dropped this call while it needed the caller's memory" : "HERALD_TIMEOUT";

  for (backoff idle; goal != nullptr ? goal->state != queued_call::phase::finished : first_ != nullptr;) {
    pipeline_->comm.blocking = true;
    if (advance_first(true) || simulated || !idle.pause(pipeline_->comm.reason())) continue;
    attend(*first_, first_->body);
    advance_all_but(this);
    check_deadline(limit, *first_, first_->body, why);
  }
}

[[gnu::noinline]] void communicator::drain() {
  const std::scoped_lock guard{lock};
  require_open();
  run_until(nullptr, false);
}

bool communicator::test(queued_call& started) {
  const std::scoped_lock guard{lock};
  while (started.state != queued_call::phase::finished) {
    pipeline_->comm.blocking = false;
    if (advance_first(first_ == &started)) continue;
    if (simulated) return false;
    testing_.pause(pipeline_->comm.reason());  // The caller may well be polling in a loop.
    attend(*first_, first_->body);
    advance_all_but(this);
    return false;
  }
  return true;
}

[[gnu::hot]] std::string communicator::wait(queued_call* started, result out, bool unwinding) {
  const std::unique_lock guard = lock_if_needed();
  if (started->state != queued_call::phase::finished) {
    const stopwatch::lap timed{started->owner->watch};
    run_until(started, unwinding);
  }
  std::string failure = std::move(started->error);
  if (failure.empty()) {
    if (out.senders != nullptr) out.senders->swap(started->senders);
    if (out.messages != nullptr) out.messages->swap(started->messages);
  }
  recycle(started);
  return failure;
}

bool communicator::abandon(queued_call& started) {
  const std::scoped_lock guard{lock};
  const bool running = started.state == queued_call::phase::running;
  const notifier_state& owner = *started.owner;
  const bool would_call_back = owner.settings.before_stage || (owner.choice.callback && !running);
  if (started.state == queued_call::phase::finished || would_call_back) return false;
  if (!started.owns_input && running && pipeline_->x.long_data.lent) return false;
  or_fail([&] { take_input(started); });
  started.abandoned = true;
  return true;
}

void communicator::recycle(queued_call* finished) {
  constexpr std::size_t most_spares = 16;
  std::unique_ptr<queued_call> spare{finished};
  if (released_ || spare_calls_.size() == most_spares) return;
  spare->notifier.reset();
  spare->error.clear();
  spare->abandoned = false;
  inbox_storage::trim(spare->messages);
  if (std::exchange(spare->owns_input, false)) {
    spare->own_receivers.release();
    spare->own_offsets.release();
    spare->own_values.release();
  }
  or_fail([&] { spare_calls_.push_back(std::move(spare)); });
}

}  // namespace herald::detail
