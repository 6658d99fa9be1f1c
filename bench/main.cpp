#include <herald/error.hpp>

#include "command_line.hpp"
#include "exit_status.hpp"
#include "harness/world.hpp"
#include "mpi/abort_job.h"

#include <fmt/core.h>
#include <mpi.h>

#include <cstdio>

namespace {

using namespace herald;

int run(const bench::command& chosen) {
  try {
    return chosen.run();
  } catch (const error& cause) {
    // Every rank has this error, and one says so.
    if (!chosen.needs_mpi || harness::rank_in(MPI_COMM_WORLD) == 0) {
      fmt::print(stderr, "herald: {}\n", cause.what());
    }
  } catch (const std::exception& cause) {
    // This rank may be alone with it, and the others would wait for ever.
    fmt::print(stderr, "herald: {}\n", cause.what());
    if (chosen.needs_mpi) abort_job(MPI_COMM_WORLD, bench::bad_input);
  }
  return bench::bad_input;
}

}  // namespace

int main(int argc, char** argv) {
  const bench::command chosen = bench::parse_command_line(argc, argv);
  if (!chosen.needs_mpi) return run(chosen);
  MPI_Init(&argc, &argv);
  const int status = run(chosen);
  MPI_Finalize();
  return status;
}
