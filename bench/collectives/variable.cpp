// The variable-length collectives. Blocks are a half, one or one and a half times the size of the case.
// Receivers know no lengths beforehand, so MPI does the same job: it moves the lengths, then the data.

#include <herald/collectives.hpp>

#include "collectives/workload.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

namespace herald::bench {
namespace {

std::size_t block_bytes(const request& job, int sender, int receiver) {
  constexpr std::size_t halves[] = {2, 1, 3};
  return job.bytes * halves[(sender + receiver) % 3] / 2;
}

std::vector<std::size_t> offsets_of(const request& job, int sender) {
  std::vector<std::size_t> offsets{0};
  for (int rank = 0; rank < job.ranks; ++rank)
    offsets.push_back(offsets.back() + block_bytes(job, sender, rank));
  return offsets;
}

// What the calls of one workload keep, so that neither side allocates while it is timed.
struct exchange {
  explicit exchange(const request& job)
      : offsets{offsets_of(job, job.rank)}, receive_counts(job.ranks), receive_offsets(job.ranks) {
    for (int rank = 0; rank < job.ranks; ++rank) {
      send_counts.push_back(static_cast<int>(offsets[rank + 1] - offsets[rank]));
      send_offsets.push_back(static_cast<int>(offsets[rank]));
    }
  }

  std::span<std::byte> room_for(std::size_t bytes) {
    if (received.size() < bytes) received.resize(bytes);
    return {received.data(), bytes};
  }

  std::span<std::byte> room_for_counts() {
    std::exclusive_scan(receive_counts.begin(), receive_counts.end(), receive_offsets.begin(), 0);
    return room_for(receive_offsets.back() + receive_counts.back());
  }

  std::vector<std::size_t> offsets;
  inbox<std::byte> messages;
  std::vector<int> send_counts, send_offsets, receive_counts, receive_offsets;
  std::vector<std::byte> received;
};

enum class sends { one_block, a_block_each };

// `heard(sender, root)` says whether this rank gets a block from `sender`.
workload varying(const request& job, const std::shared_ptr<exchange>& kept, sends kind,
                 std::function<bool(int, int)> heard) {
  workload made{.moved_bytes = job.ranks * job.bytes};
  made.in_bytes = kind == sends::one_block ? block_bytes(job, job.rank, 0) : offsets_of(job, job.rank).back();
  made.forget = [kept] {
    std::ranges::fill(kept->messages.values(), std::byte{0xA5});
    std::ranges::fill(kept->received, std::byte{0xA5});
  };
  made.check = [job, kind, heard = std::move(heard)](const trial& call, int root) {
    const int block = kind == sends::one_block ? 0 : job.rank;
    std::vector<piece> expected;
    for (int sender = 0; sender < job.ranks; ++sender) {
      if (!heard(sender, root)) continue;
      expected.push_back({sender, offsets_of(job, sender)[block], block_bytes(job, sender, block)});
    }
    return difference(call(), expected);
  };
  return made;
}

workload scatterv_case(const request& job) {
  const auto kept = std::make_shared<exchange>(job);
  workload made =
      varying(job, kept, sends::a_block_each, [](int sender, int root) { return sender == root; });
  made.rooted = true;
  made.own_bytes = 2 * job.bytes;
  made.with_herald = [kept](notifier& n, const site& at) {
    scatterv(n, at.in, kept->offsets, at.root, kept->messages);
    return kept->messages.values();
  };
  made.with_mpi = [kept, comm = job.comm](const site& at) {
    int count = 0;
    MPI_Scatter(kept->send_counts.data(), 1, MPI_INT, &count, 1, MPI_INT, at.root, comm);
    const std::span<std::byte> out = kept->room_for(count);
    MPI_Scatterv(at.in.data(), kept->send_counts.data(), kept->send_offsets.data(), MPI_BYTE, out.data(),
                 count, MPI_BYTE, at.root, comm);
    return out;
  };
  return made;
}

workload gatherv_case(const request& job) {
  const auto kept = std::make_shared<exchange>(job);
  workload made =
      varying(job, kept, sends::one_block, [rank = job.rank](int, int root) { return rank == root; });
  made.rooted = true;
  made.own_bytes = made.moved_bytes;
  made.with_herald = [kept](notifier& n, const site& at) {
    gatherv(n, at.in, at.root, kept->messages);
    return kept->messages.values();
  };
  made.with_mpi = [kept, job](const site& at) {
    const int count = static_cast<int>(at.in.size());
    MPI_Gather(&count, 1, MPI_INT, kept->receive_counts.data(), 1, MPI_INT, at.root, job.comm);
    const std::span<std::byte> out = job.rank == at.root ? kept->room_for_counts() : kept->room_for(0);
    MPI_Gatherv(at.in.data(), count, MPI_BYTE, out.data(), kept->receive_counts.data(),
                kept->receive_offsets.data(), MPI_BYTE, at.root, job.comm);
    return out;
  };
  return made;
}

workload allgatherv_case(const request& job) {
  const auto kept = std::make_shared<exchange>(job);
  workload made = varying(job, kept, sends::one_block, [](int, int) { return true; });
  made.own_bytes = made.moved_bytes;
  made.with_herald = [kept](notifier& n, const site& at) {
    allgatherv(n, at.in, kept->messages);
    return kept->messages.values();
  };
  made.with_mpi = [kept, comm = job.comm](const site& at) {
    const int count = static_cast<int>(at.in.size());
    MPI_Allgather(&count, 1, MPI_INT, kept->receive_counts.data(), 1, MPI_INT, comm);
    const std::span<std::byte> out = kept->room_for_counts();
    MPI_Allgatherv(at.in.data(), count, MPI_BYTE, out.data(), kept->receive_counts.data(),
                   kept->receive_offsets.data(), MPI_BYTE, comm);
    return out;
  };
  return made;
}

workload alltoallv_case(const request& job) {
  const auto kept = std::make_shared<exchange>(job);
  workload made = varying(job, kept, sends::a_block_each, [](int, int) { return true; });
  made.own_bytes = made.moved_bytes;
  made.with_herald = [kept](notifier& n, const site& at) {
    alltoallv(n, at.in, kept->offsets, kept->messages);
    return kept->messages.values();
  };
  made.with_mpi = [kept, comm = job.comm](const site& at) {
    MPI_Alltoall(kept->send_counts.data(), 1, MPI_INT, kept->receive_counts.data(), 1, MPI_INT, comm);
    const std::span<std::byte> out = kept->room_for_counts();
    MPI_Alltoallv(at.in.data(), kept->send_counts.data(), kept->send_offsets.data(), MPI_BYTE, out.data(),
                  kept->receive_counts.data(), kept->receive_offsets.data(), MPI_BYTE, comm);
    return out;
  };
  return made;
}

}  // namespace

std::vector<benchmark> variable_benchmarks() {
  return {{"scatterv", scatterv_case},
          {"gatherv", gatherv_case},
          {"allgatherv", allgatherv_case},
          {"alltoallv", alltoallv_case}};
}

}  // namespace herald::bench
