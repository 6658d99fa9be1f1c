#pragma once

#include "base/buffer.hpp"
#include "base/envelope.hpp"
#include "node/stream.hpp"

#include <vector>

namespace herald::detail {

/// Takes envelopes to their `hop` within one node of many. Any number may go to each rank, in any order.
/// Those that leave are removed from the list, and those that arrive are appended; their data lasts until the
/// next step. The agreements are merged.
class relay {
 public:
  relay(node_steps& steps, stream& pieces)
      : steps_{steps}, pieces_{pieces}, bundles_(steps.size()), reassembled_(steps.size()) {}

  /// One step, unless the envelopes fill a buffer.
  task run(std::vector<envelope>& envelopes, agreement& agreed);

  /// Writes one step and does not wait. If the envelopes do not fit, it sends none and sets `retry`.
  void hand_in(std::vector<envelope>& envelopes, agreement& own);

  /// Finishes that step, on a rank that envelopes go to.
  task collect(std::vector<envelope>& envelopes, agreement& agreed);

  /// At the end of a call.
  void release();

 private:
  bool write_if_fits(std::vector<envelope>& envelopes, const agreement& own);
  void write_bundles(std::vector<envelope>& envelopes);
  void open_stream(std::vector<envelope>& envelopes);
  bool read_step(std::vector<envelope>& envelopes, agreement& agreed);

  node_steps& steps_;
  stream& pieces_;
  receive_list bundles_;  // One for each rank: all envelopes for it.
  std::vector<std::pair<int, std::span<const std::byte>>> arrived_;

  // For bundles that take several steps.
  bool in_pieces_ = false;
  bool used_scratch_ = false;
  byte_buffer backlog_;
  send_list backlog_parts_;
  std::vector<byte_buffer> reassembled_;  // One for each rank.
};

}  // namespace herald::detail
