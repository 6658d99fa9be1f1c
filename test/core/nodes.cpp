// The node algorithm on pretend nodes, so that its logic is covered where no cluster can be made.

#include <array>

#include "core/traffic.hpp"

using namespace test;

namespace {

constexpr const char* cheap = "400";
constexpr const char* dear = "10000";

void check_node(MPI_Comm comm) {
  herald::notifier n{comm, herald::algo::node{}};
  for (int seed = 0; seed < 5; ++seed) check_round(n, {seed});
  check_round(n, {.seed = 1, .most_messages = 40, .lengths = {1, 3}});
  check_round(n, {.seed = 2, .most_messages = 6, .lengths = {1, 4000, 70000}});
  const std::array receivers{rank(comm) == ranks(comm) - 1 ? -1 : 0};
  CHECK(mentions(error_of([&] { n.notify(receivers); }), on_rank(ranks(comm) - 1) + "receiver -1"));

  // Bundles too long for shared memory's one step.
  herald::notifier all_bundled{comm, herald::algo::node{}, {.inline_bytes = SIZE_MAX}};
  check_round(all_bundled, {.seed = 3, .most_messages = 3, .lengths = {2, 150000}});
  CHECK(delivers(all_bundled, [&](int sender) {
    std::vector<message> to_all(ranks(comm));
    for (int to = 0; to < ranks(comm); ++to) to_all[to] = {to, (sender + to) % 5 == 0 ? 8U : 250'000U};
    return to_all;
  }));
}

std::string round_robin(int nodes) {
  std::string labels = "0";
  for (int node = 1; node < nodes; ++node) labels += "," + std::to_string(node);
  return labels;
}

std::string one_rank_each() { return round_robin(ranks()); }

pattern to_next(int receivers, std::size_t bytes) {
  return [=](int sender) {
    std::vector<message> sent(receivers);
    for (int i = 0; i < receivers; ++i) sent[i] = {(sender + 1 + i) % ranks(), bytes};
    return sent;
  };
}

}  // namespace

TEST_CASE("node works in blocks, round robin, unevenly and with one rank a node") {
  for (const std::string& labels :
       std::vector<std::string>{"a,a,a,a,b,b,b,b,c,c,c,c,d,d,d,d", "a,b,c", "a,b,b,c,b,a,b",
                                "a,a,b,c,d,e,f,g,h,i,j,k,l,a,b,b", one_rank_each()}) {
    for (const char* cost : {cheap, dear}) {
      INFO(labels, " with messages of ", std::string{cost}, " ns");
      const variable nodes{"HERALD_PRETEND_NODES", labels};
      const variable message{"HERALD_MESSAGE_NANOSECONDS", cost};
      const variable waiting{"HERALD_OVERSUBSCRIBED", cost == cheap && ranks() == 2 ? "0" : "1"};
      check_node(fresh_comm{});
    }
  }
}

TEST_CASE("the crossing follows the cost of a message and the recent calls, and never the cores") {
  SKIP_UNLESS(ranks() >= 12);
  const auto crossing_after = [](const std::string& labels, const char* cost, std::size_t length) {
    const variable nodes{"HERALD_PRETEND_NODES", labels};
    const variable message{"HERALD_MESSAGE_NANOSECONDS", cost};
    const fresh_comm comm;
    herald::notifier n{comm};
    const traffic calls{.seed = 1, .most_messages = 60, .lengths = {length}};
    const mail sent = calls.own();
    for (int call = 0; call < 3; ++call)
      CHECK(calls.delivered(n.notify_payload(sent.receivers, sent.values, length)));
    return n.description();
  };
  CHECK(mentions(crossing_after(one_rank_each(), cheap, 1), "nodes, nary"));
  CHECK(mentions(crossing_after(one_rank_each(), "2900", 150), "nodes, pcx"));
  CHECK(mentions(crossing_after(one_rank_each(), dear, 1), "nodes, binary"));
  CHECK(mentions(crossing_after("a,b,c,d", cheap, 1), "nodes, direct"));
  CHECK(mentions(crossing_after("a,b,c,d", dear, 1), "nodes, hub"));
  CHECK(mentions(crossing_after("a,b,c,d", dear, 500), "nodes, direct"));
}

TEST_CASE("heavy traffic between two nodes is spread over their ranks, even between barriers") {
  const variable nodes{"HERALD_PRETEND_NODES", "a,b"};
  const variable message{"HERALD_MESSAGE_NANOSECONDS", cheap};
  const fresh_comm comm;
  herald::notifier n{comm, herald::algo::node{}};
  n.notify({});
  SKIP_UNLESS(ranks() >= 12 && mentions(n.description(), "(2 nodes"));

  const auto ranks_that_send = [&](int receivers, std::size_t bytes) {
    for (int round = 0; round < 3; ++round) {
      herald::barrier(n);
      n.reset_counters();
      CHECK(delivers(n, to_next(receivers, bytes), round));
    }
    int senders = n.counters().mpi_messages > 0 ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &senders, 1, MPI_INT, MPI_SUM, comm);
    return senders;
  };
  CHECK(ranks_that_send(1, 4) == 2);
  CHECK(ranks_that_send(ranks() - 1, 320) == ranks() / 2 * 2);
  CHECK(mentions(n.description(), "direct in " + std::to_string(ranks() / 2) + " lanes"));
  CHECK(ranks_that_send(1, 4) == 2);
}

TEST_CASE("lanes work among more nodes than can trade directly") {
  SKIP_UNLESS(ranks() >= 36);
  const variable nodes{"HERALD_PRETEND_NODES", round_robin(18)};
  const variable message{"HERALD_MESSAGE_NANOSECONDS", cheap};
  const fresh_comm comm;
  herald::notifier n{comm, herald::algo::node{}};
  for (int round = 0; round < 3; ++round) CHECK(delivers(n, to_next(ranks() - 1, 320), round));
  CHECK(mentions(n.description(), "18 nodes, pcx in 2 lanes"));
}

TEST_CASE("node works on sub-communicators, both halves at once") {
  const variable nodes{"HERALD_PRETEND_NODES", "a,a,a,b,b"};
  check_node(fresh_comm{rank() % 2, -rank()});
}

TEST_CASE("a rank without shared memory is reached by messages") {
  const variable nodes{"HERALD_PRETEND_NODES", "a"};
  const variable memory{"HERALD_SHARED_MEMORY", rank() == 0 ? "0" : "1"};
  const fresh_comm comm;
  herald::notifier n{comm, herald::algo::node{}};
  check_round(n, {1});
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int together = ranks(node);
  MPI_Comm_free(&node);
  MPI_Bcast(&together, 1, MPI_INT, 0, comm);
  SKIP_UNLESS(together > 1);
  CHECK(mentions(n.description(), "no shared memory"));
}

TEST_CASE("small messages cross in one bundle for each pair of nodes at most") {
  const variable nodes{"HERALD_PRETEND_NODES", "a,b,c"};
  const variable message{"HERALD_MESSAGE_NANOSECONDS", "2900"};
  const fresh_comm comm;
  herald::notifier n{comm, herald::algo::node{}};
  const traffic dense{.seed = 1, .most_messages = 60, .lengths = {2}};
  check_round(n, dense);
  n.reset_counters();
  n.notify_payload(dense.own().receivers, dense.own().values, 2);

  const std::string description = n.description();
  const std::size_t count =
      mentions(description, " nodes") ? std::stoul(description.substr(description.find('(') + 1)) : 1;
  std::uint64_t messages = n.counters().mpi_messages;
  MPI_Allreduce(MPI_IN_PLACE, &messages, 1, MPI_UINT64_T, MPI_SUM, comm);
  CHECK(count >= std::min(ranks(), 3));
  CHECK(messages <= count * (count - 1));
}
