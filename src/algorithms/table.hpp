#pragma once

#include <herald/algorithm.hpp>
#include <herald/tuning.hpp>

#include "algorithms/node/placement.hpp"
#include "algorithms/router.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>

namespace herald::detail {

/// Throws `herald::error` unless the table has this algorithm, with these parameters.
void validate(const algorithm& choice);

/// The routers of one communicator, each made on first need and shared by all its notifiers.
class router_set {
 public:
  explicit router_set(channel& on) : link{on} {}

  /// Local. `choice` is valid.
  router& get(const algorithm& choice);

  /// Collective.
  void release();

  channel& link;
  std::optional<placement> nodes;  ///< Known once "node" or "auto" has asked.
  tuning tuned;

 private:
  std::map<std::string, std::unique_ptr<router>> routers_;
};

/// What an algorithm's file needs to make its router.
struct recipe {
  const algorithm& choice;
  group ranks;
  router_set& others;
};

std::unique_ptr<router> make_allgather(const recipe& order);
std::unique_ptr<router> make_binary(const recipe& order);
std::unique_ptr<router> make_nary(const recipe& order);
std::unique_ptr<router> make_hub(const recipe& order);
std::unique_ptr<router> make_pex(const recipe& order);
std::unique_ptr<router> make_pcx(const recipe& order);
std::unique_ptr<router> make_rsx(const recipe& order);
std::unique_ptr<router> make_nbx(const recipe& order);
std::unique_ptr<router> make_ranges(const recipe& order);
std::unique_ptr<router> make_superset(const recipe& order);
std::unique_ptr<router> make_node(const recipe& order);
std::unique_ptr<router> make_auto(const recipe& order);

}  // namespace herald::detail
