#include <herald/pending.hpp>

#include "pipeline/communicator.hpp"

#include <exception>

namespace herald::detail {
namespace {

queued_call& checked(queued_call* started) {
  if (started == nullptr) throw error{"herald: this pending call is empty, or has already been waited for"};
  return *started;
}

std::string finish(queued_call* started, result out, bool unwinding = false) {
  // The call may hold the last reference to the notifier, and so to the communicator.
  const std::shared_ptr<notifier_state> owner = std::move(started->notifier);
  return owner->home->wait(started, out, unwinding);
}

}  // namespace

bool raw_pending::test() {
  queued_call& started = checked(call_.get());
  const stopwatch::lap timed{started.owner->watch};
  return started.owner->home->test(started);
}

call_kind raw_pending::kind() const { return checked(call_.get()).input.kind; }

void raw_pending::wait(result out) {
  checked(call_.get());
  const std::string failure = finish(call_.release(), out);
  if (!failure.empty()) collectively("wait", [&] { throw error{failure}; });
}

// Other ranks need this one to finish its part. But a rank that is unwinding may be on its way to
// MPI_Abort, and must not wait for ranks that are waiting for it elsewhere.
void raw_pending::drop::operator()(queued_call* dropped) const noexcept {
  const bool unwinding = std::uncaught_exceptions() > 0;
  const std::shared_ptr<communicator> home = dropped->owner->home;
  if (!unwinding || !home->abandon(*dropped)) finish(dropped, {}, unwinding);
}

}  // namespace herald::detail
