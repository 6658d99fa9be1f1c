#pragma once

#include "node/shared_segment.hpp"

namespace herald::detail {

/// A segment for a communicator's steps or a halo's rings. Mapping one costs as much as some hundred small
/// calls, so its creator and its readers keep it mapped, and use it again once all have let go.
class reusable_segment {
 public:
  reusable_segment() = default;
  reusable_segment(reusable_segment&& other) noexcept { *this = std::move(other); }
  reusable_segment& operator=(reusable_segment&& other) noexcept {
    std::swap(segment_, other.segment_);
    std::swap(is_creator_, other.is_creator_);
    return *this;
  }
  ~reusable_segment();

  /// Its bytes may hold anything.
  static reusable_segment create(std::size_t size);

  /// On the creator: an address on which so many ranks may each call `attach` once, at any later time.
  segment_address share_with(int ranks);
  static reusable_segment attach(const segment_address& address);

  /// On the creator, for a segment that is too large to lie idle.
  void use_only_once() { segment_.retire(); }

  explicit operator bool() const { return static_cast<bool>(segment_); }
  std::byte* data() const { return segment_.data(); }

 private:
  shared_segment segment_;
  bool is_creator_ = false;
};

}  // namespace herald::detail
