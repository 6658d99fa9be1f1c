#include "mpi/channel.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace herald::detail {

void fail(std::string_view cause) noexcept {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::fprintf(stderr, "herald: world rank %d: %.*s\n", rank, static_cast<int>(cause.size()), cause.data());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::abort();
}

void fail(const char* operation, std::string_view cause) noexcept {
  std::array<char, 1024> text{};
  std::snprintf(text.data(), text.size(), "%s: %.*s", operation, static_cast<int>(cause.size()),
                cause.data());
  fail(text.data());
}

void fail_in_mpi(int status, const char* function) noexcept {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail(std::string{function} + " failed: " + text.data());
}

channel::channel(MPI_Comm original) {
  check(MPI_Comm_dup(original, &comm), "MPI_Comm_dup");
  check(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  check(MPI_Comm_rank(comm, &rank), "MPI_Comm_rank");
  check(MPI_Comm_size(comm, &size), "MPI_Comm_size");

  constexpr int guaranteed_limit = 32767;
  int* limit = nullptr;
  int found = 0;
  check(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&limit), &found),
        "MPI_Comm_get_attr");
  tag_limit = found != 0 ? std::min(*limit, guaranteed_limit) : guaranteed_limit;
}

void channel::release() { check(MPI_Comm_free(&comm), "MPI_Comm_free"); }

int channel::first_tag(std::uint64_t key) const {
  constexpr int band = static_cast<int>(purpose::count);
  const int other_bands = (tag_limit + 1) / band - 1;
  if (key == 0 || other_bands < 1) return 0;
  return band * (1 + static_cast<int>(key % other_bands));
}

}  // namespace herald::detail
