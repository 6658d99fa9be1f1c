#pragma once

#include "base/bytes.hpp"
#include "base/verdict.hpp"
#include "mpi/requests.hpp"

#include <vector>

namespace herald::detail {

/// One round in which every rank sends parts of the same sizes the same distances round the ring, and so
/// knows what comes from behind. Each part carries the verdict.
class shift_round {
 public:
  /// Room for the part that goes `distance` ranks on; valid until the next `add`.
  std::byte* add(int distance, std::size_t size) {
    parts_.push_back({distance, out_.size(), sizeof(verdict) + size});
    return extend(out_, sizeof(verdict) + size) + sizeof(verdict);
  }

  task run(const group& ranks, const verdict& own) {
    ranks.link.stage();
    in_.resize(out_.size(), boost::container::default_init);
    for (const auto [distance, start, size] : parts_) {
      requests_.receive(ranks, ranks.shifted(-distance), purpose::shift, in_.data() + start, size);
    }
    for (const auto [distance, start, size] : parts_) {
      std::memcpy(out_.data() + start, &own, sizeof own);
      requests_.send(ranks, ranks.shifted(distance), purpose::shift, out_.data() + start, size);
    }
    return requests_.wait(ranks.link);
  }

  /// Ends the round with `take(distance, data)` for each part that arrived.
  template <class Take>
  void finish(verdict& agreed, Take take) {
    for (const part& arrived : parts_) {
      agreed.merge(load<verdict>(in_.data() + arrived.start));
      take(arrived.distance, in_.data() + arrived.start + sizeof(verdict));
    }
    parts_.clear();
    out_.clear();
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
