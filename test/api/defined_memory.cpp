// For Valgrind, which cannot see what another process writes. Structs with undefined padding and plain words
// take turns in the same memory, at sizes on each side of every change of protocol. Every word that arrives
// decides a branch, so one that Valgrind takes for undefined is reported.

#include "step.hpp"

#include <algorithm>
#include <memory>

namespace {

using test::api::expect;
using test::api::item;

template <class T>
class exchanges {
 public:
  explicit exchanges(const herald::notifier& n) : n_{n} {}

  void run(std::size_t bytes) {
    const std::size_t width = bytes / sizeof(T);
    const std::vector next{(n_.rank() + 1) % n_.size()};
    const std::vector<T> block = sevens(width);
    expect_sevens(n_.notify_payload(next, block, width).values(), width);
    n_.notify_payload(next, block, width, reused_);
    expect_sevens(reused_.values(), width);
    n_.start_payload(next, block, width).wait(reused_);
    expect_sevens(reused_.values(), width);
    expect_sevens(herald::allgatherv(n_, block).values(), width * n_.size());

    // Into memory of the caller's that nothing has written yet.
    const auto fresh = [](std::size_t count) { return std::make_unique_for_overwrite<T[]>(count); };
    const std::vector<T> blocks = sevens(width * n_.size());
    const auto from_all = fresh(blocks.size());
    herald::alltoall(n_, blocks, std::span{from_all.get(), blocks.size()});
    expect_sevens({from_all.get(), blocks.size()}, blocks.size());
    const auto gathered = fresh(blocks.size());
    herald::gather(n_, block, std::span{gathered.get(), blocks.size()}, 0);
    if (n_.rank() == 0) expect_sevens({gathered.get(), blocks.size()}, blocks.size());
    const auto ghost = fresh(width);
    herald::halo{n_, 1, next, std::vector{0}}.update(block, std::span{ghost.get(), width}, width);
    expect_sevens({ghost.get(), width}, width);
  }

 private:
  static std::vector<T> sevens(std::size_t count) { return std::vector<T>(count, T{7}); }
  static void expect_sevens(std::span<const T> values, std::size_t count) {
    const T seven{7};
    expect(values.size() == count &&
           std::all_of(values.data(), values.data() + count, [&](const T& value) { return value == seven; }));
  }

  herald::notifier n_;
  herald::inbox<T> reused_;
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const herald::notifier n{MPI_COMM_WORLD};
  exchanges<item> padded{n};
  exchanges<std::uint64_t> plain{n};
  for (const std::size_t bytes : {24, 240, 3'000, 40'000, 300'000, 2'500'000, 3'000, 24}) {
    // Three turns, so that each kind follows the other in both halves of a double buffer.
    for (int turn = 0; turn < (bytes < 100'000 ? 3 : 1); ++turn) {
      padded.run(bytes);
      plain.run(bytes);
      herald::barrier(herald::default_notifier(MPI_COMM_WORLD));
    }
  }
  MPI_Finalize();
}
