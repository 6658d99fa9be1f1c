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
  virtual task move(transfers& bulk);

  virtual std::string description() const = 0;
  virtual topology layout() const { return {}; }

  /// Memory that `move` fills faster than other memory, if there is any.
  virtual loans* lender() { return nullptr; }

  /// Whether discovery costs nothing beyond the agreement, so that known senders cannot help.
  virtual bool discovers_freely() const { return false; }

  /// Blocking collective set-up when a notifier is made, and its undoing with the communicator.
  virtual void prepare() {}
  virtual void release() {}

 protected:
  group ranks;
  requests in_flight;
};

/// A router whose records travel in frames. It can also be one stage of another, on part of the ranks.
class forwarder : public router {
 public:
  static constexpr std::size_t eager_bytes = 4000;  ///< Above it, Open MPI adds a handshake within a node.

  explicit forwarder(group members, std::size_t inline_bytes = eager_bytes)
      : router{std::move(members)}, inline_bytes_{inline_bytes} {}

  task route(post& call) override;

  /// Takes each record in `call.mail.held` to the member that its `via` names, and merges the verdicts.
  virtual task forward(post& call) = 0;

 private:
  std::size_t inline_bytes_;
};

/// Between `post`'s lists of parcels and the records that it holds.
void hold_outgoing(post& call);
void list_incoming(post& call);

}  // namespace herald::detail
