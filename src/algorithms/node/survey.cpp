#include <herald/detail/hash.hpp>

#include "algorithms/forwarder.hpp"
#include "algorithms/node/placement.hpp"
#include "algorithms/stages.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>

namespace herald::detail {
namespace {

struct whereabouts {
  std::uint64_t node;
  std::uint64_t machine;
  std::uint64_t cores;
};

// HERALD_PRETEND_NODES="0,0,1" splits a machine for tests: it labels the world's ranks, cyclically.
std::string pretend_label() {
  const char* setting = std::getenv("HERALD_PRETEND_NODES");
  if (setting == nullptr) return {};
  std::vector<std::string> labels;
  std::istringstream list{setting};
  for (std::string label; std::getline(list, label, ',');) labels.push_back(label);
  int world_rank = 0;
  check(MPI_Comm_rank(MPI_COMM_WORLD, &world_rank), "MPI_Comm_rank");
  return labels.empty() ? "" : labels[world_rank % labels.size()];
}

whereabouts locate_this_rank() {
  // Containers on one machine have their own host names, but one kernel.
  static const whereabouts kernel = [] {
    std::string boot;
    std::ifstream{"/proc/sys/kernel/random/boot_id"} >> boot;
    return whereabouts{0, hash_text(boot), std::thread::hardware_concurrency()};
  }();
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
  int length = 0;
  check(MPI_Get_processor_name(host.data(), &length), "MPI_Get_processor_name");
  return {hash_text(std::string{host.data()} + '/' + pretend_label()), kernel.machine, kernel.cores};
}

}  // namespace

task survey(const group& all, std::optional<placement>& found) {
  const whereabouts here = locate_this_rank();
  mailer mail;
  append_record(mail.held, {.size = sizeof here, .carried = true, .from = all.rank}, &here);
  verdict unused;
  co_await gather_records(all, mail, unused);

  std::vector<std::uint64_t> labels(all.size);
  std::unordered_map<std::uint64_t, std::uint64_t> ranks_on;
  std::unordered_map<std::uint64_t, std::uint64_t> cores_of;
  for_each_record(mail.held, [&](const record& label) {
    const auto there = load<whereabouts>(content_of(label));
    labels[label.from] = there.node;
    ++ranks_on[there.machine];
    cores_of[there.machine] = std::max(cores_of[there.machine], there.cores);
  });
  found.emplace(labels);
  found->crowded = !simulated && std::ranges::any_of(ranks_on, [&](const auto& machine) {
    return machine.second > cores_of[machine.first];
  });
}

}  // namespace herald::detail
