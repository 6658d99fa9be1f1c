#include <herald/notifier.hpp>

#include "pipeline/communicator.hpp"

namespace herald {

notifier::notifier(MPI_Comm comm, const algorithm& choice, const options& settings)
    : state_{detail::collectively("notifier",
                                  [&] { return detail::notifier_state::make(comm, choice, settings); })} {}

void detail::refuse_notifier(MPI_Comm comm, std::string cause) {
  collectively("notifier", [&] { notifier_state::make(comm, {}, {}, std::move(cause)); });
  fail("notifier", "a refusal went unnoticed");
}

[[gnu::hot]] void detail::run(const notifier& n, const call& input, result out) {
  notifier_state& owner = *state_of(n);
  call_state state{&owner, arguments_of(input), is_global(owner, input)};
  collectively(state.arguments.operation.text, [&] {
    pipeline& line = owner.home->begin_blocking_call();
    owner.home->run(state, [&] { return line.run_sparse_call(state, input, out); });
    line.release_scratch();
  });
}

detail::raw_pending detail::start(const notifier& n, const call& input, bool copy_input) {
  const std::shared_ptr<notifier_state>& owner = state_of(n);
  const stopwatch::sampled_lap timed{owner->watch};
  return collectively("start", [&] { return raw_pending{owner->home->start(owner, input, copy_input)}; });
}

void detail::end_job_for_memory(const char* operation) noexcept { fail(operation, "out of memory"); }

MPI_Comm notifier::comm() const { return state_->home->user_comm; }
int notifier::rank() const { return state_->home->rank; }
int notifier::size() const { return state_->home->size; }

std::string notifier::description() const {
  const std::scoped_lock guard{state_->home->lock};
  if (!state_->home->is_open()) return to_string(state_->choice);
  return state_->home->current()->algorithm_of(*state_).description();
}

std::optional<std::size_t> notifier::inline_bytes() const {
  const std::scoped_lock guard{state_->home->lock};
  return state_->latest_inline_bytes;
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

}  // namespace herald
