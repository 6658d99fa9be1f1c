// Holds an exchange of your own to herald's oracle inside a doctest case, and times it beside herald.

#include <herald/harness/harness.hpp>

#include <doctest/doctest.h>
#include <mpi.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace harness = herald::harness;

namespace {

// The code under test: an all-to-all of lengths, then one of data. It needs sorted, distinct receivers.
void two_all_to_alls(const harness::request& in, harness::response& out) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  constexpr int no_message = -1;
  std::vector<int> sent(ranks, no_message);
  std::vector<int> received(ranks);
  for (std::size_t i = 0; i < in.receivers.size(); ++i) {
    sent[in.receivers[i]] = static_cast<int>(in.message(i).size());
  }
  MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, MPI_COMM_WORLD);

  out.senders.clear();
  std::vector<std::size_t> lengths;
  for (int rank = 0; rank < ranks; ++rank) {
    if (received[rank] == no_message) continue;
    out.senders.push_back(rank);
    lengths.push_back(received[rank]);
  }
  if (in.asked.kind == harness::api::notify) return;

  in.stage();  // The harness may make this rank late here.
  const auto starts = [&](std::vector<int>& counts) {
    std::ranges::replace(counts, no_message, 0);
    std::vector<int> sums(ranks);
    std::exclusive_scan(counts.begin(), counts.end(), sums.begin(), 0);
    return sums;
  };
  const std::vector<int> sent_starts = starts(sent);
  const std::vector<int> received_starts = starts(received);
  MPI_Alltoallv(in.values.data(), sent.data(), sent_starts.data(), MPI_BYTE,
                out.allocate(out.senders, lengths).data(), received.data(), received_starts.data(), MPI_BYTE,
                MPI_COMM_WORLD);
}

}  // namespace

TEST_CASE("our exchange agrees with the oracle") {
  harness::contenders contenders = harness::herald_contenders(MPI_COMM_WORLD);
  contenders.push_back(harness::own_exchange("ours", two_all_to_alls));
  harness::plan plan = harness::compare_plan();
  plan.patterns = {harness::parse_pattern("front")};
  plan.calls = {{harness::api::notify}, {harness::api::payload, 8}, {harness::api::payloadv, 1000}};

  for (const harness::case_results& one : harness::run(MPI_COMM_WORLD, contenders, plan)) {
    MESSAGE(harness::table(one));
    for (const harness::result& each : one.results) CHECK_MESSAGE(each.ok(), each.failure);
  }
}
