#include "node/set_up.hpp"

#include "mpi/collectives/allgather.hpp"
#include "mpi/collectives/allreduce.hpp"
#include "node/locate.hpp"
#include "node/node_memory.hpp"

#include <cstdlib>
#include <cstring>

namespace herald::detail {
namespace {

struct leaders_segment {
  segment_address address;

  void merge(const leaders_segment& other) {
    if (other.address) *this = other;
  }
};

struct node_outcome {
  std::int32_t unattached = 0;
  std::int32_t oversubscribed = 0;
  std::int64_t cost_sum = 0;
  std::int64_t costs = 0;

  void merge(const node_outcome& other) {
    unattached |= other.unattached;
    oversubscribed |= other.oversubscribed;
    cost_sum += other.cost_sum;
    costs += other.costs;
  }
};

// On each node's first rank. It times only the call that sends, and keeps the quickest, so that neither the
// network's latency nor a rank that is late enters. Receiving costs about the same again.
task measure_message_cost(const group& all, const topology& nodes, std::int64_t& nanoseconds) {
  const group leaders =
      all.subgroup(nodes.nodes(), nodes.node_of(all.rank), [&](int node) { return nodes.member(node, 0); });
  requests both;
  std::array<std::int64_t, 2> words{};
  double quickest = 1;
  for (int round = 0; round < 6; ++round) {
    both.irecv(leaders, leaders.shifted(-1), tag::continuation, &words[0], sizeof words[0]);
    const double start = MPI_Wtime();
    both.isend(leaders, leaders.shifted(1), tag::continuation, &words[1], sizeof words[1]);
    // The first sends may only be queued, while the connection is being made.
    if (round >= 2) quickest = std::min(quickest, MPI_Wtime() - start);
    co_await both.wait_all(all.comm);
  }
  const char* stated = std::getenv("HERALD_MESSAGE_NANOSECONDS");
  nanoseconds = stated != nullptr ? std::clamp(std::strtol(stated, nullptr, 10), 0L, 1'000'000'000L)
                                  : static_cast<std::int64_t>(2e9 * quickest);
}

// `may_form_node` says whether a rank that fails could still share memory with others that fail.
task attach_to_leader(const group& all, node_facts& facts, bool& may_form_node) {
  const topology& nodes = facts.nodes;
  const int here = nodes.node_of(all.rank);
  const group local = all.subgroup(nodes.size_of(here), nodes.index_of(all.rank),
                                   [&](int index) { return nodes.member(here, index); });
  may_form_node = shared_memory_is_allowed();
  const node_steps::shape shape = node_memory::shape_of(nodes, all.rank, false);
  if (local.rank == 0 && may_form_node)
    facts.segment = reusable_segment::create(node_steps::first_bytes(shape));
  if (facts.segment) std::memset(facts.segment.data(), 0, node_steps::zeroed_bytes(shape));
  leaders_segment leader{facts.segment.share_with(local.size - 1)};
  allreduce<leaders_segment> broadcast{local};
  co_await broadcast.run(leader);
  if (local.rank != 0 && may_form_node) facts.segment = reusable_segment::attach(leader.address);
  if (local.rank == 0 && !facts.segment) may_form_node = false;
}

}  // namespace

task set_up_nodes(const group& all, node_facts& facts) {
  constexpr int most_attempts = 8;
  for (int attempt = 1;; ++attempt) {
    const int here = facts.nodes.node_of(all.rank);
    const bool alone = facts.nodes.size_of(here) == 1;
    bool may_form_node = false;
    facts.segment = {};
    if (!alone) co_await attach_to_leader(all, facts, may_form_node);

    const bool attached = alone || facts.segment;
    node_outcome outcome{attached ? 0 : 1, oversubscribed ? 1 : 0};
    if (facts.nodes.nodes() > 1 && facts.nodes.index_of(all.rank) == 0) {
      co_await measure_message_cost(all, facts.nodes, outcome.cost_sum);
      outcome.costs = 1;
    }
    allreduce<node_outcome> everyone{all};
    co_await everyone.run(outcome);
    facts.oversubscribed = outcome.oversubscribed != 0;
    facts.message_cost =
        std::chrono::nanoseconds{outcome.cost_sum / std::max<std::int64_t>(outcome.costs, 1)};
    if (outcome.unattached == 0) co_return;

    // A label is a kind and a number: the same node, the rest of that node, or this rank alone.
    const std::uint64_t kind = attached ? 0 : may_form_node && attempt < most_attempts ? 1 : 2;
    std::vector<std::uint64_t> labels;
    agreement unused;
    co_await allgather_values(all, kind << 32 | static_cast<std::uint32_t>(kind == 2 ? all.rank : here),
                              labels, unused);
    facts.nodes = topology{labels};
  }
}

}  // namespace herald::detail
