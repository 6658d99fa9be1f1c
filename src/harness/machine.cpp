#include <herald/harness/results.hpp>
#include <herald/version.hpp>

#include "harness/world.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace herald::harness {
namespace {

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string version = text.data();
  version.resize(std::min(version.size(), version.find_first_of(",\n")));
  std::ranges::replace(version, '\t', ' ');
  return version;
}

// The ranks that share this one's kernel, whatever their host names say.
MPI_Comm split_by_kernel(MPI_Comm comm) {
  std::string boot_id;
  std::ifstream{"/proc/sys/kernel/random/boot_id"} >> boot_id;
  MPI_Comm kernel = MPI_COMM_NULL;
  MPI_Comm_split(comm, static_cast<int>(std::hash<std::string>{}(boot_id) >> 33), 0, &kernel);
  return kernel;
}

int cores_of(MPI_Comm kernel) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  MPI_Allreduce(MPI_IN_PLACE, &allowed, sizeof allowed, MPI_BYTE, MPI_BOR, kernel);
  return CPU_COUNT(&allowed);
}

}  // namespace

machine describe_machine(MPI_Comm comm) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const int node_ranks = size_of(node);
  const auto nodes = static_cast<int>(reduced(comm, std::int64_t{rank_in(node) == 0}, MPI_SUM));
  MPI_Comm_free(&node);

  machine where{version(), mpi_version(), size_of(comm), nodes, false, "simulated"};
  if (simulated) return where;

  MPI_Comm kernel = split_by_kernel(comm);
  where.oversubscribed = on_any_rank(comm, size_of(kernel) > cores_of(kernel));
  where.label = where.oversubscribed ? "oversubscribed" : "one rank per core";
  if (on_any_rank(comm, size_of(kernel) > node_ranks)) where.label = "virtual cluster";
  MPI_Comm_free(&kernel);
  return where;
}

timing_plan suited_to(const machine& where, timing_plan plan) {
  if (where.label == "virtual cluster") plan.batch_seconds = std::max(plan.batch_seconds, 0.03);
  if (where.label != "simulated") return plan;
  constexpr std::size_t few_calls = 8;
  plan.batch_seconds = 0;
  plan.least_calls *= (few_calls + plan.least_calls - 1) / std::max<std::size_t>(plan.least_calls, 1);
  if (plan.most_repetitions > plan.repetitions) plan.repetitions = plan.most_repetitions = 1;
  plan.with_references = false;
  return plan;
}

std::string to_string(const machine& where) {
  return fmt::format("herald {} on {}{}: {} rank{} on {} node{}, {}", where.herald_version, where.mpi_version,
                     where.peer_versions.empty() ? "" : ", with " + where.peer_versions, where.ranks,
                     where.ranks == 1 ? "" : "s", where.nodes, where.nodes == 1 ? "" : "s", where.label);
}

}  // namespace herald::harness
