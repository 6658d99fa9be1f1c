// rsx, remote summation (Hoefler, Siebert and Lumsdaine, 2010): each rank adds 1 to a counter in each
// receiver's window. After a barrier, its own counter says how many messages to expect. Where MPI gives no
// window, it counts as pcx does.
//
// Cost: one message and one accumulate for each receiver, then a barrier; constant memory.
// It terminates because a rank enters the barrier only when its additions have been applied. Two counters
// alternate, since a rank may already be adding for the next call.

#include "algorithms/classic.hpp"
#include "mpi/collectives/barrier.hpp"
#include "mpi/collectives/reduce_scatter.hpp"
#include "mpi/window.hpp"

namespace herald::detail {
namespace {

class rsx final : public classic_algorithm {
 public:
  using classic_algorithm::classic_algorithm;

  std::string description() const override {
    return has_window() ? "rsx" : "rsx (as pcx: MPI gave no window)";
  }

 private:
  task run(exchange& x) override {
    x.isend_all_to_wildcard();
    std::size_t expected = 0;
    task counting =
        has_window() ? count_in_window(x, expected) : reduce_scatter_.run(x.receivers(), expected, x.agreed);
    co_await counting;
    co_await x.recv_any(expected);
    co_await x.wait_sends();
  }

  task count_in_window(exchange& x, std::size_t& expected) {
    static constexpr int one = 1;
    static constexpr int zero = 0;
    ranks.comm.stage();
    old_values_.resize(x.receivers().size() + 1);
    int* old_value = old_values_.data();
    for (const int receiver : x.receivers()) get_accumulate(receiver, one, MPI_SUM, *old_value++);
    co_await accumulates_.wait_all(ranks.comm);

    co_await barrier_.run(x.agreed);

    get_accumulate(ranks.rank, zero, MPI_REPLACE, *old_value);
    co_await accumulates_.wait_all(ranks.comm);
    expected = *old_value;
  }

  // The old value is fetched because its arrival proves the update, with no blocking flush.
  void get_accumulate(int target, const int& operand, MPI_Op op, int& old_value) {
    const auto counter = static_cast<MPI_Aint>(ranks.comm.global_steps % 2);
    check(MPI_Rget_accumulate(&operand, 1, MPI_INT, &old_value, 1, MPI_INT, target, counter, 1, MPI_INT, op,
                              window_.handle(), accumulates_.add(target)),
          "MPI_Rget_accumulate");
    if (target != ranks.rank) ++ranks.comm.sent->mpi_messages;
  }

  bool has_window() const { return window_.handle() != MPI_WIN_NULL; }

  counter_window window_{ranks.comm};
  std::vector<int> old_values_;
  requests accumulates_;
  tree_barrier barrier_{ranks};
  splitting_reduce_scatter reduce_scatter_{ranks};
};

}  // namespace

std::unique_ptr<classic_algorithm> make_rsx(const group& ranks, const algorithm& choice) {
  return std::make_unique<rsx>(ranks, choice.name);
}

}  // namespace herald::detail
