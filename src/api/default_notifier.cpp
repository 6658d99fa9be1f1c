#include <herald/notifier.hpp>

#include "pipeline/communicator.hpp"

#include <deque>

namespace herald {
namespace {

// Users may keep the reference for ever, so these handles are never destroyed. Once its communicator is
// freed, a handle gives up its state, and shares that of the first one that went, whose calls throw.
struct default_notifiers {
  std::mutex lock;
  std::deque<notifier> handles;
  const notifier* first_gone = nullptr;
};

notifier& make_default(MPI_Comm comm, detail::communicator& home) {
  static default_notifiers& all = *new default_notifiers;
  const notifier made{comm};
  const std::scoped_lock guard{all.lock};
  notifier& handle = all.handles.emplace_back(made);
  home.default_notifier = &handle;
  home.on_release = [&handle] {
    const std::scoped_lock again{all.lock};
    if (all.first_gone == nullptr) all.first_gone = &handle;
    handle = *all.first_gone;
  };
  return handle;
}

}  // namespace

notifier& default_notifier(MPI_Comm comm) {
  // Looking up the communicator would add a third to a small call.
  struct lookup {
    MPI_Comm comm;
    notifier* found;
    std::uint64_t released;
  };
  constinit thread_local lookup latest{};

  const std::uint64_t released = detail::communicators_released.load(std::memory_order_relaxed);
  if (latest.found == nullptr || latest.comm != comm || latest.released != released) [[unlikely]] {
    detail::collectively("notifier", [&] {
      detail::communicator& home = *detail::communicator::of(comm);
      auto* const known = static_cast<notifier*>(home.default_notifier);
      latest = {comm, known != nullptr ? known : &make_default(comm, home), released};
    });
  }
  return *latest.found;
}

}  // namespace herald
