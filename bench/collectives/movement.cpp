// The collectives that move blocks of one length. The size of a case is that of one block.

#include <herald/collectives.hpp>

#include "collectives/workload.hpp"

#include <chrono>
#include <thread>

namespace herald::bench {
namespace {

// `origin(block, root)` says where each block of this rank's delivery comes from.
workload moving(const request& job, int in_blocks, int out_blocks, std::function<piece(int, int)> origin) {
  workload made{.in_bytes = in_blocks * job.bytes, .out_bytes = out_blocks * job.bytes};
  made.moved_bytes = std::max(made.in_bytes, made.out_bytes);
  made.check = [out_blocks, origin = std::move(origin)](const trial& call, int root) {
    std::vector<piece> expected(out_blocks);
    for (int block = 0; block < out_blocks; ++block) expected[block] = origin(block, root);
    return difference(call(), expected);
  };
  return made;
}

// A barrier delivers nothing, so it is proved by a late rank: nobody may leave before that one has come.
std::string early_exit(const request& job, const trial& barrier) {
  const int late = job.ranks - 1;
  MPI_Request released = MPI_REQUEST_NULL;
  int left_early = 0;
  if (job.rank == late && late != 0) {
    MPI_Irecv(nullptr, 0, MPI_BYTE, 0, 0, job.comm, &released);
    for (int tries = 0; tries < 20 && left_early == 0; ++tries) {
      std::this_thread::sleep_for(std::chrono::microseconds{200});
      MPI_Test(&released, &left_early, MPI_STATUS_IGNORE);
    }
  }
  barrier();
  if (job.rank == 0 && late != 0) MPI_Send(nullptr, 0, MPI_BYTE, late, 0, job.comm);
  MPI_Wait(&released, MPI_STATUS_IGNORE);
  return left_early != 0 ? "rank 0 left the barrier before this rank entered it" : "";
}

workload barrier_case(const request& job) {
  workload made{.variant = "no data"};
  made.with_herald = [](notifier& n, const site&) { return barrier(n), delivery{}; };
  made.with_mpi = [comm = job.comm](const site&) { return MPI_Barrier(comm), delivery{}; };
  made.check = [job](const trial& call, int) { return early_exit(job, call); };
  return made;
}

workload broadcast_case(const request& job) {
  workload made = moving(job, 1, 1, [job](int, int root) { return piece{root, 0, job.bytes}; });
  made.rooted = true;
  const auto data = [rank = job.rank](const site& at) { return rank == at.root ? at.in : at.out; };
  made.with_herald = [data](notifier& n, const site& at) {
    broadcast(n, data(at), at.root);
    return data(at);
  };
  made.with_mpi = [data, job](const site& at) {
    MPI_Bcast(data(at).data(), job.count(), MPI_BYTE, at.root, job.comm);
    return data(at);
  };
  return made;
}

workload scatter_case(const request& job) {
  workload made = moving(job, job.ranks, 1,
                         [job](int, int root) { return piece{root, job.rank * job.bytes, job.bytes}; });
  made.rooted = true;
  made.with_herald = [](notifier& n, const site& at) {
    scatter(n, at.in, at.out, at.root);
    return at.out;
  };
  made.with_mpi = [job](const site& at) {
    MPI_Scatter(at.in.data(), job.count(), MPI_BYTE, at.out.data(), job.count(), MPI_BYTE, at.root, job.comm);
    return at.out;
  };
  return made;
}

workload gather_case(const request& job) {
  workload made = moving(job, 1, job.ranks, [job](int block, int root) {
    return piece{block, 0, job.rank == root ? job.bytes : 0};
  });
  made.rooted = true;
  made.with_herald = [rank = job.rank](notifier& n, const site& at) {
    gather(n, at.in, at.out, at.root);
    return rank == at.root ? at.out : delivery{};
  };
  made.with_mpi = [job](const site& at) {
    MPI_Gather(at.in.data(), job.count(), MPI_BYTE, at.out.data(), job.count(), MPI_BYTE, at.root, job.comm);
    return job.rank == at.root ? at.out : delivery{};
  };
  return made;
}

workload allgather_case(const request& job) {
  workload made = moving(job, 1, job.ranks, [job](int block, int) { return piece{block, 0, job.bytes}; });
  made.with_herald = [](notifier& n, const site& at) {
    allgather(n, at.in, at.out);
    return at.out;
  };
  made.with_mpi = [job](const site& at) {
    MPI_Allgather(at.in.data(), job.count(), MPI_BYTE, at.out.data(), job.count(), MPI_BYTE, job.comm);
    return at.out;
  };
  return made;
}

workload alltoall_case(const request& job) {
  workload made = moving(job, job.ranks, job.ranks,
                         [job](int block, int) { return piece{block, job.rank * job.bytes, job.bytes}; });
  made.with_herald = [](notifier& n, const site& at) {
    alltoall(n, at.in, at.out);
    return at.out;
  };
  made.with_mpi = [job](const site& at) {
    MPI_Alltoall(at.in.data(), job.count(), MPI_BYTE, at.out.data(), job.count(), MPI_BYTE, job.comm);
    return at.out;
  };
  return made;
}

// Each rank sends to the next. MPI has no such collective.
workload permute_case(const request& job) {
  const int previous = (job.rank + job.ranks - 1) % job.ranks;
  workload made = moving(job, 1, 1, [job, previous](int, int) { return piece{previous, 0, job.bytes}; });
  made.with_herald = [next = (job.rank + 1) % job.ranks](notifier& n, const site& at) {
    permute(n, at.in, at.out, next);
    return at.out;
  };
  return made;
}

}  // namespace

std::vector<benchmark> movement_benchmarks() {
  return {{"barrier", barrier_case, benchmark::varies::never},
          {"broadcast", broadcast_case},
          {"scatter", scatter_case},
          {"gather", gather_case},
          {"allgather", allgather_case},
          {"alltoall", alltoall_case},
          {"permute", permute_case}};
}

}  // namespace herald::bench
