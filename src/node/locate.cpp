#include "node/locate.hpp"

#include <herald/detail/hash.hpp>

#include "mpi/collectives/allgather.hpp"

#include <sched.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>

namespace herald::detail {
namespace {

struct location {
  std::uint64_t host;
  std::uint64_t machine;  // Containers on one machine have their own host names, but one kernel.
  std::uint64_t first_core;
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// HERALD_PRETEND_NODES="0,0,1" splits a machine for tests: it labels the world's ranks, cyclically.
std::string pretend_label() {
  const std::string setting = variable("HERALD_PRETEND_NODES");
  if (setting.empty()) return {};
  std::vector<std::string> labels;
  std::istringstream list{setting};
  for (std::string label; std::getline(list, label, ',');) labels.push_back(label);
  return labels[std::max(world_rank(), 0) % labels.size()];
}

location locate_this_rank(const cpu_set_t& cores) {
  static const location kernel = [] {
    std::string boot;
    std::ifstream{"/proc/sys/kernel/random/boot_id"} >> boot;
    struct stat ipc_namespace{};
    stat("/proc/self/ns/ipc", &ipc_namespace);
    return location{mix(hash_text(boot), ipc_namespace.st_ino), hash_text(boot), 0};
  }();
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check(MPI_Get_processor_name(name.data(), &length), "MPI_Get_processor_name");
  location here{mix(kernel.host, hash_text(std::string{name.data()} + '/' + pretend_label())), kernel.machine,
                0};
  while (here.first_core + 1 < CPU_SETSIZE && !CPU_ISSET(here.first_core, &cores)) ++here.first_core;
  return here;
}

// A communicator may have only some of the job's ranks on this node. The launcher knows them all.
bool launcher_oversubscribes() {
  static const long cores = std::thread::hardware_concurrency();
  return std::ranges::any_of(
      std::array{"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"},
      [](const char* name) { return std::strtol(variable(name).c_str(), nullptr, 10) > cores; });
}

}  // namespace

bool shared_memory_is_allowed() { return variable("HERALD_SHARED_MEMORY") != "0"; }

task locate(const group& all, std::optional<topology>& hosts, agreement& agreed) {
  cpu_set_t cores{};
  const bool cores_are_known = sched_getaffinity(0, sizeof cores, &cores) == 0;
  const location here = locate_this_rank(cores);
  // Until the ranks have heard from each other, any of them may need this core.
  static std::atomic<bool> found_oversubscribed = false;
  static std::atomic<bool> has_looked = false;
  if (!has_looked.exchange(true)) oversubscribed = !simulated;

  std::vector<location> everyone;
  co_await allgather_values(all, here, everyone, agreed);
  std::vector<std::uint64_t> labels(all.size);
  std::ranges::transform(everyone, labels.begin(), &location::host);
  hosts.emplace(labels);

  const auto on_my_cores = std::ranges::count_if(everyone, [&](const location& there) {
    return there.machine == here.machine && CPU_ISSET(there.first_core, &cores);
  });
  if ((cores_are_known && on_my_cores > CPU_COUNT(&cores)) || launcher_oversubscribes())
    found_oversubscribed = true;
  const std::string forced = variable("HERALD_OVERSUBSCRIBED");
  oversubscribed = !simulated && (forced.empty() ? found_oversubscribed.load() : forced != "0");
}

}  // namespace herald::detail
