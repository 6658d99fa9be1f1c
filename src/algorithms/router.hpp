#pragma once

#include <herald/algorithm.hpp>
#include <herald/detail/topology.hpp>

#include "algorithms/post.hpp"
#include "base/loans.hpp"
#include "base/task.hpp"
#include "mpi/group.hpp"
#include "mpi/requests.hpp"

#include <string>

namespace herald::detail {

/// An algorithm, at work on one group of ranks. It does one thing: it routes records.
class router {
 public:
  explicit router(group members) : ranks{std::move(members)} {}
  router(const router&) = delete;
  router& operator=(const router&) = delete;
  virtual ~router() = default;

  /// Turns every rank's `outgoing` into every rank's `incoming`, and merges the verdicts of all.
  /// Carried content lasts until the next `route` or `move`.
  virtual task route(post& call) = 0;

  /// Moves bytes that both ends know about. If one rank calls it after a `route`, all do. Spoils `bulk`.
  virtual task move(transfers& bulk) {
    in_flight.start(ranks, bulk);
    return in_flight.wait(ranks.link);
  }

  virtual std::string description() const = 0;
  virtual topology layout() const { return {}; }

  /// Memory that `move` fills faster than other memory, if there is any.
  virtual loans* lender() { return nullptr; }

  /// Whether discovery costs nothing beyond the agreement, so that known senders cannot help.
  virtual bool discovers_freely() const { return false; }

  /// Blocking collective set-up when a notifier is made, and its undoing with the communicator. `release`
  /// keeps the buffers, to which MPI may still write after ranks have disagreed about the algorithm.
  virtual void prepare() {}
  virtual void release() {}

  /// Where `route` may be called instead: this router, or one to which it would hand every call from now on.
  router& shortcut() { return *shortcut_; }

 protected:
  void hand_all_calls_to(router& other) { shortcut_ = &other; }

  group ranks;
  requests in_flight;

 private:
  router* shortcut_ = this;
};

}  // namespace herald::detail
