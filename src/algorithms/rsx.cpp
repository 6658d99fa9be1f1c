// rsx, remote summation: each rank adds 1 to a counter in each receiver's window; after a barrier, its own
// counter says how many frames to expect. Where MPI gives no window, it counts as pcx does.
//
// Cost: one message and one accumulate for each receiver, then a barrier of 2 log P steps; constant memory.
// It terminates because a rank enters the barrier only when its additions have been applied. Two counters
// alternate, since a rank may already be adding for the next round.

#include "algorithms/census.hpp"
#include "algorithms/table.hpp"
#include "mpi/allreduce.hpp"

#include <array>

namespace herald::detail {
namespace {

class rsx final : public census_router {
 public:
  using census_router::census_router;

  void prepare() override {
    if (std::exchange(prepared_, true)) return;
    int* words = nullptr;
    MPI_Win made = MPI_WIN_NULL;
    // A window that only some ranks got is left alone, because freeing it is collective.
    const auto all_get = [&](auto allocate) {
      return on_all_ranks(allocate(window_words * sizeof(int), sizeof(int), MPI_INFO_NULL, ranks.link.comm,
                                   static_cast<void*>(&words), &made) == MPI_SUCCESS);
    };
    // On one node, Open MPI 4's plain windows can hang when both halves of a split make theirs at once.
    if (!(is_on_one_node() && all_get(MPI_Win_allocate_shared)) && !all_get(MPI_Win_allocate)) return;
    window_ = made;
    check(MPI_Win_set_errhandler(window_, MPI_ERRORS_RETURN), "MPI_Win_set_errhandler");
    check(MPI_Win_lock_all(MPI_MODE_NOCHECK, window_), "MPI_Win_lock_all");

    // Windows made at once on both halves of a split can end up in the same memory, so each is signed.
    int signature = 0;
    check(MPI_Comm_rank(MPI_COMM_WORLD, &signature), "MPI_Comm_rank");
    const std::array<int, window_words> initial{0, 0, 0, signature};
    std::ranges::copy(initial, words);
    check(MPI_Win_sync(window_), "MPI_Win_sync");
    check(MPI_Barrier(ranks.link.comm), "MPI_Barrier");
    if (!on_all_ranks(words[window_words - 1] == signature)) release();
  }

  void release() override {
    if (window_ == MPI_WIN_NULL) return;
    check(MPI_Win_unlock_all(window_), "MPI_Win_unlock_all");
    check(MPI_Win_free(&window_), "MPI_Win_free");
  }

  std::string description() const override {
    return window_ != MPI_WIN_NULL ? "rsx" : "rsx (as pcx: MPI gave no window)";
  }

 private:
  // MPICH 4.0 misplaces a node's windows unless their size is a multiple of 16 bytes.
  static constexpr int window_words = 4;

  task count(post& call, std::size_t& expected) override {
    return window_ != MPI_WIN_NULL ? count_remotely(call, expected) : census_router::count(call, expected);
  }

  task count_remotely(post& call, std::size_t& expected) {
    static constexpr int one = 1;
    static constexpr int zero = 0;
    ranks.link.stage();
    fetched_.resize(call.mail.frames().size() + 1);
    int* result = fetched_.data();
    for (const auto& frame : call.mail.frames()) update(frame.peer, one, MPI_SUM, *result++);
    co_await in_flight.wait(ranks.link);

    co_await barrier_.run(ranks, call.agreed);

    update(ranks.rank, zero, MPI_REPLACE, *result);
    co_await in_flight.wait(ranks.link);
    expected = *result;
  }

  // The old value is fetched because its arrival proves the update, with no blocking flush.
  void update(int target, const int& operand, MPI_Op operation, int& old_value) {
    check(MPI_Rget_accumulate(&operand, 1, MPI_INT, &old_value, 1, MPI_INT, target,
                              static_cast<MPI_Aint>(ranks.link.round % 2), 1, MPI_INT, operation, window_,
                              in_flight.add()),
          "MPI_Rget_accumulate");
    if (target != ranks.rank) ++ranks.link.sent->mpi_messages;
  }

  bool is_on_one_node() const {
    MPI_Comm node = MPI_COMM_NULL;
    int size = 0;
    check(MPI_Comm_split_type(ranks.link.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
          "MPI_Comm_split_type");
    check(MPI_Comm_size(node, &size), "MPI_Comm_size");
    check(MPI_Comm_free(&node), "MPI_Comm_free");
    return size == ranks.size;
  }

  bool on_all_ranks(bool holds) const {
    int all = holds ? 1 : 0;
    check(MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, ranks.link.comm), "MPI_Allreduce");
    return all != 0;
  }

  bool prepared_ = false;
  MPI_Win window_ = MPI_WIN_NULL;
  std::vector<int> fetched_;
  allreduce<verdict> barrier_;
};

}  // namespace

std::unique_ptr<router> make_rsx(const recipe& order) { return std::make_unique<rsx>(order.ranks); }

}  // namespace herald::detail
