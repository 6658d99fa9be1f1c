#pragma once

#include "algorithms/forwarder.hpp"
#include "shared/shared_stage.hpp"

namespace herald::detail {

/// The ranks of one node of many, as a forwarder on shared memory. Records come out loose, on the boards.
class relay final : public forwarder {
 public:
  relay(const group& members, shared_stage& stage) : forwarder{members}, stage_{stage} {}

  task forward(post& call) override;
  task hand_in(post& call) override;
  std::string description() const override { return "shared memory"; }

 private:
  void take_mail(mailer& mail);

  shared_stage& stage_;
  std::vector<parcel> leaving_;
  std::vector<parcel> here_;
  byte_buffer parked_;  // The records that were held, for as long as parcels point into them.
};

}  // namespace herald::detail
