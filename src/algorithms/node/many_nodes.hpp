#pragma once

#include "algorithms/forwarder.hpp"
#include "algorithms/node/crossing.hpp"
#include "algorithms/node/placement.hpp"
#include "algorithms/node/segment.hpp"
#include "shared/commons.hpp"

#include <array>
#include <memory>
#include <optional>

namespace herald::detail {

/// `node` across nodes. Records go inward to the gateway for their receiver's node, cross in a bundle, and go
/// outward to their receiver. Only gateways wait for the inward stage; all ranks meet in the outward one.
class many_nodes final : public router {
 public:
  static std::size_t memory_for(const group& all, const group& local);

  /// Without `memory`, the ranks of `local` talk by messages.
  many_nodes(const group& all, const group& local, segment memory, const placement& nodes);

  task route(post& call) override;
  task move(transfers& bulk) override;
  std::string description() const override;
  loans* lender() override { return shared_ ? &shared_->lender : nullptr; }
  void release() override {
    if (shared_) shared_->release();
  }

 private:
  const crossing& choose_crossing(const verdict& previous);
  void divide_outgoing(post& call);
  task move_nearby_apart(transfers& bulk);
  template <class Byte>
  void take_nearby(transfers& bulk, std::vector<transfer<Byte>> transfers::* direction);

  const placement& nodes_;
  int here_;
  std::optional<commons> shared_;
  std::optional<shared_stage> inward_stage_;
  std::unique_ptr<forwarder> inward_;
  std::unique_ptr<forwarder> outward_;
  std::array<std::optional<crossing>, 4> crossings_;
  crossing::method latest_ = crossing::method::direct;
  std::vector<parcel> far_;
  std::vector<parcel> near_;
  byte_buffer copied_;
  transfers short_nearby_;
  transfers long_nearby_{.fresh = true};
};

}  // namespace herald::detail
