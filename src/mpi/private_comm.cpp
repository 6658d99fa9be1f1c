#include "mpi/private_comm.hpp"

#include "base/fail.hpp"
#include "mpi/abort_job.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace herald::detail {

int world_rank() {
  int initialized = 0;
  int rank = -1;
  MPI_Initialized(&initialized);
  if (initialized != 0) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

// These allocate nothing, as a lack of memory may be the cause.
[[gnu::noinline]] void fail(std::string_view cause) noexcept {
  const int rank = world_rank();
  std::array<char, 32> where{};
  if (rank >= 0) std::snprintf(where.data(), where.size(), "world rank %d: ", rank);
  std::fprintf(stderr, "herald: %s%.*s\n", where.data(), static_cast<int>(cause.size()), cause.data());
  if (rank >= 0) abort_job(MPI_COMM_WORLD, EXIT_FAILURE);
  std::abort();
}

[[gnu::noinline]] void fail(const char* operation, std::string_view cause) noexcept {
  std::array<char, 1024> text{};
  std::snprintf(text.data(), text.size(), "%s: %.*s", operation, static_cast<int>(cause.size()),
                cause.data());
  fail(text.data());
}

[[gnu::noinline]] void fail_in_mpi(int status, const char* function) noexcept {
  std::array<char, MPI_MAX_ERROR_STRING> cause{};
  std::array<char, 64> what{};
  int length = 0;
  MPI_Error_string(status, cause.data(), &length);
  std::snprintf(what.data(), what.size(), "%s failed", function);
  fail(what.data(), cause.data());
}

MPI_Comm bare_copy_of(MPI_Comm original) {
  MPI_Group ranks = MPI_GROUP_NULL;
  MPI_Comm copy = MPI_COMM_NULL;
  check(MPI_Comm_group(original, &ranks), "MPI_Comm_group");
  check(MPI_Comm_create(original, ranks, &copy), "MPI_Comm_create");
  check(MPI_Group_free(&ranks), "MPI_Group_free");
  check(MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  return copy;
}

private_comm::private_comm(MPI_Comm original) : handle{bare_copy_of(original)} {
  check(MPI_Comm_rank(handle, &rank), "MPI_Comm_rank");
  check(MPI_Comm_size(handle, &size), "MPI_Comm_size");

  constexpr int guaranteed_limit = 32767;
  int* limit = nullptr;
  int found = 0;
  check(MPI_Comm_get_attr(world_rank() >= 0 ? MPI_COMM_WORLD : handle, MPI_TAG_UB, static_cast<void*>(&limit),
                          &found),
        "MPI_Comm_get_attr");
  last_tag = found != 0 ? *limit : guaranteed_limit;
  first_halo_tag = std::min(last_tag, guaranteed_limit) / 2 + 1;
}

// The standard calls this collective, but no MPI waits in it.
private_comm::~private_comm() { check(MPI_Comm_free(&handle), "MPI_Comm_free"); }

int private_comm::first_tag(std::uint64_t key) const {
  constexpr int band = static_cast<int>(tag::count);
  const int other_bands = first_halo_tag / band - 1;
  if (key == 0 || other_bands < 1) return 0;
  return band * (1 + static_cast<int>(key % other_bands));
}

}  // namespace herald::detail
