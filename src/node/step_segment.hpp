#pragma once

#include "node/shared_segment.hpp"

namespace herald::detail {

/// The segment for one communicator's steps on one node. Mapping one costs as much as some hundred small
/// calls, so a process keeps its last two for the next communicators.
class step_segment {
 public:
  step_segment() = default;
  step_segment(step_segment&&) noexcept = default;
  step_segment& operator=(step_segment&&) noexcept = default;
  ~step_segment();

  /// On the node's first rank. Only the first `zeroed` bytes are sure to be zero.
  static step_segment create(std::size_t size, std::size_t zeroed);
  static step_segment attach(const segment_address& address);

  explicit operator bool() const { return static_cast<bool>(segment_); }
  std::byte* data() const { return segment_.data(); }
  const segment_address& address() const { return segment_.address(); }

 private:
  shared_segment segment_;
};

}  // namespace herald::detail
