// Driving a communicator's calls: waiting well, and recovering when ranks wait for each other in vain.

#include "pipeline/context.hpp"

#include <list>

namespace herald::detail {

context::context(MPI_Comm user) : user_comm{user}, core_{std::make_unique<engine>(user)} {
  rank = core_->link.rank;
  size = core_->link.size;
}

void context::close() {
  drain();
  const std::scoped_lock guard{lock};
  core_->stalls.settle();
  core_->routers.release();
  core_->link.release();
  core_.reset();
  steps = {};
  spare_operations_.clear();
  one_shot.reset();
}

void context::finish(job& work, task& body, stopwatch& watch) {
  const stopwatch::lap timed{watch};
  for (patience idle; !body.done();) {
    if (!simulated && idle.wait(core_->link.reason())) tend(work, body);
    if (!body.done()) core_->link.resume();
  }
}

// What a waiting rank owes to others: progress in MPI and on its other communicators, and a check that it
// is not waiting in vain.
void context::tend(job& work, task& body) {
  if (core_->stalls.alarmed(work.owner->identity_hash)) start_afresh(work, body);
  advance_all_but(this);
}

// Different algorithms have left messages that nothing will ever match, and MPI cannot cancel a send. So
// their communicator and buffers are set aside for good, and a new engine takes over.
void context::start_afresh(job& work, task& body) {
  static std::mutex guard;
  static auto& set_aside = *new std::list<std::pair<std::unique_ptr<engine>, task>>;

  auto fresh = std::make_unique<engine>(core_->link.comm);
  fresh->routers.tuned = core_->routers.tuned;
  fresh->stalls.arm();
  fresh->link.blocking = core_->link.blocking;
  core_->routers.release();
  {
    const std::scoped_lock one_thread{guard};
    set_aside.emplace_back(std::exchange(core_, std::move(fresh)), std::move(body));
  }
  body = core_->explain(work);
}

}  // namespace herald::detail
