#pragma once

#include "base/agreement.hpp"
#include "base/buffer.hpp"
#include "mpi/requests.hpp"

#include <vector>

namespace herald::detail {

/// One round in which every rank sends parts of the same sizes the same distances round the ring, and so
/// knows what comes from behind. Each part carries the agreement.
class shift_round {
 public:
  /// Room for the part that goes `distance` ranks on; valid until the next `add`.
  std::byte* add(int distance, std::size_t size) {
    parts_.push_back({distance, out_.size(), sizeof(agreement) + size});
    return out_.extend(sizeof(agreement) + size) + sizeof(agreement);
  }

  task run(const group& ranks, const agreement& own) {
    ranks.comm.stage();
    // The sends come first, so that the receives are posted, and the sends completed, while the parts travel.
    for (const auto [distance, start, size] : parts_) {
      store(&out_[start], own);
      requests_.isend(ranks, ranks.shifted(distance), tag::collective, &out_[start], size);
    }
    in_.reset(out_.size());
    for (const auto [distance, start, size] : parts_) {
      requests_.irecv(ranks, ranks.shifted(-distance), tag::collective, &in_[start], size);
    }
    return requests_.wait_all(ranks.comm);
  }

  /// Ends the round with `take(distance, data)` for each part that arrived.
  template <class Take>
  void finish(agreement& agreed, Take take) {
    for (const part& arrived : parts_) {
      agreed.merge(load<agreement>(&in_[arrived.start]));
      take(arrived.distance, &in_[arrived.start] + sizeof(agreement));
    }
    parts_.clear();
    out_.release();
    in_.release();
  }

 private:
  struct part {
    int distance;
    std::size_t start;
    std::size_t size;
  };

  std::vector<part> parts_;
  byte_buffer out_;
  byte_buffer in_;
  requests requests_;
};

}  // namespace herald::detail
