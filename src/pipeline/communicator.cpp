// Driving a communicator's calls: waiting well, recovering when ranks wait for each other in vain, and
// closing.

#include "pipeline/communicator.hpp"

#include <list>

namespace herald::detail {

communicator::communicator(MPI_Comm user)
    : user_comm{user},
      connection_{std::make_unique<connection>(user)},
      pipeline_{std::make_unique<pipeline>(connection_->comm, hosts, tuned)} {
  rank = connection_->comm.rank;
  size = connection_->comm.size;
}

[[gnu::noinline]] void communicator::finish(call_state& state, task& body) {
  const stopwatch::lap timed{state.owner->watch};
  deadline limit{timeout};
  for (backoff idle; !body.done();) {
    if (!simulated && idle.pause(pipeline_->comm.reason())) {
      attend(state, body);
      advance_all_but(this);
      check_deadline(limit, state, body, "HERALD_TIMEOUT");
    }
    if (!body.done()) pipeline_->comm.resume();
  }
}

[[gnu::noinline]] void communicator::throw_error(const call_state& state) {
  pipeline_->release_scratch();
  throw error{state.error};
}

void communicator::attend(call_state& state, task& body) {
  const operation_name& name = state.arguments.operation;
  // Once a rank has seen the fault, others may leave the call at any time, so it must start no restart.
  const bool only_listen = state.failed;
  or_fail([&] {
    if (connection_->watch.finds_mismatch(name.text, state.owner->identity_hash ^ name.hash, only_listen))
      restart(state, body);
  });
}

void communicator::attend_to_others(const background_work* waiting) {
  if (simulated) return;
  if (const std::unique_lock guard{lock, std::try_to_lock}; guard.owns_lock() && connection_)
    connection_->watch.read_notes();
  advance_all_but(waiting);
}

// One more poll lists the ranks that the call waits for.
void communicator::check_deadline(deadline& limit, const call_state& state, const task& body,
                                  const char* why) {
  if (body.done() || !limit.has_passed()) return;
  std::vector<int> missing;
  pipeline_->comm.missing = &missing;
  pipeline_->comm.resume();
  pipeline_->comm.missing = nullptr;
  if (!body.done()) limit.give_up(state.arguments.operation.text, missing, why);
}

// Ranks in different calls have left messages that nothing will ever match, and MPI cannot cancel a send. The
// sends from the caller's memory are received and dropped. The rest is set aside for good, with its private
// communicator, and a new pipeline takes over.
[[gnu::noinline]] void communicator::restart(call_state& state, task& body) {
  struct remains {
    std::unique_ptr<connection> link;
    std::unique_ptr<pipeline> line;
    task body;
  };
  static std::mutex one_thread;
  static auto& set_aside = *new std::list<remains>;

  pipeline& old = *pipeline_;
  requests barrier;
  backoff idle;
  for (bool in_barrier = false; !in_barrier || !barrier.test_all(old.comm);) {
    if (old.x.long_data.discard_any() && !std::exchange(in_barrier, true))
      check(MPI_Ibarrier(old.comm.handle, barrier.add()), "MPI_Ibarrier");
    if (idle.pause(waiting_for::mpi)) advance_all_but(this);
  }

  auto link = std::make_unique<connection>(old.comm.handle);
  auto line = std::make_unique<pipeline>(link->comm, hosts, tuned);
  line->comm.blocking = old.comm.blocking;
  line->algorithms.take_over_from(old.algorithms);
  line->x.cause = old.x.cause;
  {
    const std::scoped_lock guard{one_thread};
    set_aside.push_back({std::exchange(connection_, std::move(link)),
                         std::exchange(pipeline_, std::move(line)), std::move(body)});
  }
  state.global = true;
  body = pipeline_->explain(state);
}

bool communicator::is_open() const {
  int finalized = 0;
  if (finalizing_) MPI_Finalized(&finalized);
  return !released_ && finalized == 0;
}

void communicator::require_open() const {
  if (!is_open())
    throw error{"herald: the notifier's communicator has been freed, or MPI has been finalized"};
}

void communicator::release() {
  const std::scoped_lock guard{lock};
  released_ = true;
  needs_lock_ = true;
  // MPI_Finalize itself may free a communicator, and then MPI may no longer work.
  if (!finalizing_ && advance_in_background()) enlist();
}

void communicator::finalize() {
  const std::scoped_lock guard{lock};
  finalizing_ = true;
  needs_lock_ = true;
  enlist();
}

void communicator::finalize_at_once() {
  finalizing_ = true;
  needs_lock_ = true;
  connection_->watch.stop();
}

bool communicator::is_closed() {
  const std::scoped_lock guard{lock};
  return !connection_;
}

bool communicator::advance_in_background() {
  // As soon as this flag falls, the owning thread may go on without the lock. The lock orders its rising.
  while (needs_lock_.load(std::memory_order_relaxed)) {
    if (first_ == nullptr) return advance_closing();
    pipeline_->comm.blocking = false;
    if (advance_first(false)) continue;
    if (!simulated) attend(*first_, first_->body);
    return true;
  }
  return false;
}

bool communicator::advance_closing() {
  if (released_ && !finalizing_) {
    pipeline_.reset();
    spare_calls_.clear();
  }
  if (!connection_) return false;
  if (halos_in_flight > 0 || !connection_->watch.close()) return true;
  if (!pipeline_) connection_.reset();
  return false;
}

}  // namespace herald::detail
