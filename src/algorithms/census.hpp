#pragma once

#include "algorithms/stages.hpp"
#include "mpi/shift_round.hpp"

#include <cstdint>
#include <vector>

namespace herald::detail {

/// Tells each rank how many frames are addressed to it, by a reduce-scatter of P counters.
class census {
 public:
  explicit census(int ranks) : radix_{even_radix(ranks, 8)} {}

  task count(const group& ranks, const mailer& addressed, verdict& agreed, std::size_t& expected);

 private:
  using counter = std::uint32_t;

  int radix_;
  std::vector<counter> counts_;
  shift_round round_;
};

/// Sends the frames, learns how many to expect, and receives that many. pcx and rsx differ in the count.
class census_router : public forwarder {
 public:
  using forwarder::forwarder;

  task forward(post& call) final;

 protected:
  /// Also merges the verdicts.
  virtual task count(post& call, std::size_t& expected) {
    return census_.count(ranks, call.mail, call.agreed, expected);
  }

 private:
  census census_{ranks.size};
};

}  // namespace herald::detail
