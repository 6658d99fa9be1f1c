#include <herald/notifier.hpp>

#include <herald/detail/schedule.hpp>

#include "pipeline/join.hpp"

namespace herald {

notifier::notifier(MPI_Comm comm, const algorithm& choice, const options& settings)
    : state_{detail::join(comm, choice, settings)} {}

[[gnu::hot]] void detail::run(const notifier& n, const call& input, result out) {
  detail::notifier_state& state = *state_of(n);
  detail::engine& core = state.home->acquire();
  detail::job work{&state, detail::terms_of(input)};
  state.home->run(work, [&] { return detail::exchange(core, work, state.chosen(core), input, out); });
}

detail::raw_pending detail::start(const notifier& n, const call& input, bool copy_input) {
  const auto& state_ = state_of(n);
  const detail::stopwatch::sampled_lap timed{state_->watch};
  return detail::raw_pending{state_->home->start(state_, input, copy_input)};
}

std::uint64_t detail::call_number(const notifier& n) { return state_of(n)->home->core()->link.round; }

detail::topology detail::layout_of(const notifier& n) {
  return state_of(n)->chosen(state_of(n)->home->drained()).layout();
}

MPI_Comm notifier::comm() const { return state_->home->user_comm; }
int notifier::rank() const { return state_->home->rank; }
int notifier::size() const { return state_->home->size; }

std::string notifier::description() const {
  const std::scoped_lock guard{state_->home->lock};
  detail::engine* core = state_->home->core();
  return core != nullptr ? state_->chosen(*core).description() : to_string(state_->choice);
}

counters notifier::counters() const {
  const std::scoped_lock guard{state_->home->lock};
  herald::counters tally = state_->tally;
  tally.seconds = state_->watch.seconds();
  return tally;
}

void notifier::reset_counters() {
  const std::scoped_lock guard{state_->home->lock};
  state_->tally = {};
  state_->watch.reset();
}

notifier& default_notifier(MPI_Comm comm) {
  // Looking up the attribute would add a third to a small call.
  struct lookup {
    MPI_Comm comm;
    notifier* found;
    std::uint64_t closed;
  };
  constinit thread_local lookup latest{};

  const std::uint64_t closed = detail::contexts_closed.load(std::memory_order_relaxed);
  if (latest.found == nullptr || latest.comm != comm || latest.closed != closed) [[unlikely]] {
    std::optional<notifier>& kept = detail::context_of(comm)->one_shot;
    if (!kept) kept.emplace(comm);
    latest = {comm, &*kept, closed};
  }
  return *latest.found;
}

}  // namespace herald
