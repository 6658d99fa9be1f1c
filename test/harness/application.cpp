// application MODE: stands for a user's program, whose calls are recorded. It needs three ranks.

#include <herald/collectives.hpp>
#include <herald/herald.hpp>

#include "harness/communicators.hpp"

#include <csignal>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace {

using herald::harness::owned_comm;
using ranks = std::vector<int>;

// 3 calls, with 15 messages and 3 x (2 x 8 + 1024 + 6) bytes.
void plain_calls(herald::notifier& n) {
  const int next = (n.rank() + 1) % n.size();
  n.notify(ranks{next});
  n.notify_payload(ranks{next, next}, std::vector<double>(2));
  n.notify_payloadv(ranks{2, 0}, std::string(1024, '.') + "secret", std::vector<std::size_t>{0, 1024, 1030});
}

void other_calls(herald::notifier& n) {
  const ranks next{(n.rank() + 1) % n.size()};
  try {
    n.notify(n.rank() == 1 ? ranks{n.size()} : next);
  } catch (const herald::error& cause) {
    std::puts(cause.what());
  }
  herald::route{n, next}.forward(std::vector<int>{7});
  herald::allreduce(n, 1, std::plus{});

  // Ranks 2 and 0, in that order, and rank 1 alone.
  const owned_comm part{n.comm(), n.rank() % 2, -n.rank()};
  herald::notifier{part}.notify_payload(ranks{0}, std::vector<int>{7});

  // No order suits all ranks.
  const owned_comm copy{n.comm()};
  herald::notifier other{copy};
  auto first = (n.rank() == 0 ? n : other).start_notify(next);
  auto second = (n.rank() == 0 ? other : n).start_notify(next);
  first.wait();
  second.wait();
}

void run(std::string_view mode) {
  herald::notifier n{MPI_COMM_WORLD};
  for (int i = 0; i < (mode == "plain" || mode == "all" ? 1 : 100); ++i) plain_calls(n);
  if (mode == "all") other_calls(n);
  if (mode != "killed") return;
  if (n.rank() == 1) std::raise(SIGKILL);
  plain_calls(n);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    run(argv[1]);
  } catch (const herald::error& cause) {
    std::printf("caught: %s\n", cause.what());
    std::fflush(stdout);
    status = 3;
  }
  MPI_Finalize();
  return status;
}
