#pragma once

#include "algorithms/router.hpp"

#include <cstdint>
#include <vector>

namespace herald::detail {

/// Tells each rank how many frames are addressed to it, by a reduce-scatter of P counters.
class census {
 public:
  task count(const group& ranks, const mailer& addressed, verdict& agreed, std::size_t& expected);

 private:
  std::vector<std::uint32_t> counts_;
  std::vector<int> sources_;
  mailer mail_;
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
  census census_;
};

}  // namespace herald::detail
