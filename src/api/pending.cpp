#include <herald/pending.hpp>

#include "pipeline/communicator.hpp"

#include <exception>

namespace herald::detail {
namespace {

operation& checked(operation* started) {
  if (started == nullptr) throw error{"herald: this pending call is empty, or has already been waited for"};
  return *started;
}

std::string finish(operation* started, result out, bool unwinding = false) {
  // The operation may hold the last reference to the notifier, and so to the communicator.
  const std::shared_ptr<notifier_state> owner = std::move(started->notifier);
  return owner->home->wait(started, out, unwinding);
}

}  // namespace

bool raw_pending::test() {
  operation& started = checked(operation_.get());
  const stopwatch::lap timed{started.owner->watch};
  return started.owner->home->test(started);
}

call_kind raw_pending::kind() const { return checked(operation_.get()).input.kind; }

void raw_pending::wait(result out) {
  checked(operation_.get());
  const std::string failure = finish(operation_.release(), out);
  if (!failure.empty()) collectively("wait", [&] { throw error{failure}; });
}

// Other ranks need this one to finish its part. But a rank that is unwinding may be on its way to
// MPI_Abort, and must not wait for ranks that are waiting for it elsewhere.
void raw_pending::drop::operator()(operation* dropped) const noexcept {
  const bool unwinding = std::uncaught_exceptions() > 0;
  const std::shared_ptr<communicator> home = dropped->owner->home;
  if (!unwinding || !home->abandon(*dropped)) finish(dropped, {}, unwinding);
}

}  // namespace herald::detail
