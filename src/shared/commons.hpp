#pragma once

#include "base/loans.hpp"
#include "shared/direct_copy.hpp"
#include "shared/shared_stage.hpp"

#include <memory>

namespace herald::detail {

/// One rank's hold on its node's shared memory: the boards come first, then each rank's loans.
class commons {
  std::shared_ptr<std::byte> memory_;

 public:
  static constexpr std::size_t memory_for(int size) { return loans_start(size, size); }

  commons(waiter& driver, std::shared_ptr<std::byte> memory, int rank, int size, shared_stage::cores use)
      : memory_{std::move(memory)},
        stage{driver, {memory_.get(), rank, size}, use},
        lender{memory_, memory_.get() + loans_start(size, rank)},
        direct{stage, {memory_.get(), memory_for(size)}, size, use != shared_stage::cores::own} {}

  /// The memory goes with the last inbox that has a loan of it.
  void release() {
    memory_.reset();
    lender = {};
  }

  shared_stage stage;
  loans lender;
  direct_copy direct;

 private:
  static constexpr std::size_t loans_start(int size, int rank) {
    return boards::memory_for(size) + rank * loans::memory_bytes;
  }
};

}  // namespace herald::detail
