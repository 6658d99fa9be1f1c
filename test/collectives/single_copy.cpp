#include "collectives/support.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

namespace {

bool refusing = false;
int refusals = 0;

}  // namespace

// Stands in for the C library's, so that a test can play a kernel that forbids the call.
extern "C" ssize_t process_vm_readv(pid_t pid, const iovec* lvec, unsigned long liovcnt, const iovec* rvec,
                                    unsigned long riovcnt, unsigned long flags) noexcept {
  if (!refusing) return syscall(SYS_process_vm_readv, pid, lvec, liovcnt, rvec, riovcnt, flags);
  ++refusals;
  errno = EPERM;
  return -1;
}

namespace {

using namespace test;

void check_alltoall(herald::notifier& n) {
  constexpr std::size_t length = 20'001;
  words got(length * ranks());
  herald::alltoall(n, input_of(rank(), got.size()), got);
  CHECK(got == joined([](int from) { return input_of(from, length, rank() * length); }));
}

TEST_CASE("when the kernel refuses one rank a direct copy, all go on through shared memory") {
  const fresh_comm comm;
  herald::notifier n{comm, herald::algo::node{}};
  herald::barrier(n);
  // Across nodes, or without shared memory, MPI makes such calls of its own.
  SKIP_UNLESS(ranks() > 1 && n.description() == "node");

  refusing = rank() == ranks() - 1;
  check_alltoall(n);
  CHECK((refusals > 0) == refusing);
  refusals = 0;
  check_alltoall(n);
  CHECK(refusals == 0);
  refusing = false;
}

}  // namespace
