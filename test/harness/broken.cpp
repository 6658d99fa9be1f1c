// The harness must be able to fail: each broken exchange here has to be caught.

#include <herald/harness/harness.hpp>

#include "support/world.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdio>

using namespace herald::harness;

namespace {

using damage = std::function<void(const request&, messages&)>;

// A right exchange, whose result is then damaged on the last rank.
std::shared_ptr<contender> damaged(const damage& harm) {
  const auto sound = herald_contender(MPI_COMM_WORLD, {herald::algo::pex{}});
  return own_exchange("broken", [sound, harm](const request& in, response& out) {
    sound->exchange(in, out);
    if (test::rank() != test::ranks() - 1) return;
    messages got;
    for (const auto [sender, data] : out.messages) got.add(sender, data);
    harm(in, got);
    std::vector<std::size_t> lengths(got.ranks.size());
    for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = got.length(i);
    std::ranges::copy(got.values, out.allocate(got.ranks, lengths).begin());
  });
}

messages reordered(const messages& all, const std::vector<std::size_t>& order) {
  messages some;
  for (const std::size_t i : order) {
    some.add(all.ranks[i], std::span{all.values}.subspan(all.offsets[i], all.length(i)));
  }
  return some;
}

void drop_empty_messages(const request& /*in*/, messages& got) {
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < got.ranks.size(); ++i) {
    if (got.length(i) != 0) kept.push_back(i);
  }
  got = reordered(got, kept);
}

void swap_within_a_sender(const request& /*in*/, messages& got) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < got.ranks.size(); ++i) {
    const bool same_sender = i > 0 && got.ranks[i] == got.ranks[i - 1];
    order.insert(order.end() - (same_sender ? 1 : 0), i);
  }
  got = reordered(got, order);
}

void flip_last_byte(const request& /*in*/, messages& got) {
  if (!got.values.empty()) got.values.back() ^= std::byte{1};
}

std::shared_ptr<contender> nbx_with_tags(int tags, MPI_Comm comm) {
  return own_exchange("nbx", [tags, comm, calls = 0](const request& in, response& out) mutable {
    const int tag = calls++ % tags;
    std::vector<MPI_Request> requests(in.receivers.size());
    for (std::size_t i = 0; i < requests.size(); ++i) {
      MPI_Issend(nullptr, 0, MPI_BYTE, in.receivers[i], tag, comm, &requests[i]);
    }
    out.senders.clear();
    const auto receive_until_done = [&] {
      for (int done = 0; done == 0;) {
        in.stage();
        int found = 0;
        MPI_Status status;
        // A probe may only fetch a message, for the next one to find.
        for (int probes = 0; probes < 3 && found == 0; ++probes) {
          MPI_Iprobe(MPI_ANY_SOURCE, tag, comm, &found, &status);
        }
        if (found != 0) {
          MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, tag, comm, MPI_STATUS_IGNORE);
          out.senders.push_back(status.MPI_SOURCE);
        }
        MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
      }
    };
    receive_until_done();
    MPI_Ibarrier(comm, &requests.emplace_back());
    receive_until_done();
    std::ranges::sort(out.senders);
  });
}

plan plan_for(const char* shape, call asked) {
  return {.patterns = {parse_pattern(shape)}, .calls = {asked}, .rounds = 20, .save_directory = ""};
}

result outcome(const std::shared_ptr<contender>& player, const plan& chosen) {
  return run(MPI_COMM_WORLD, {player}, chosen).at(0).results.at(0);
}

bool says(const result& verdict, const std::string& words) {
  return verdict.failure.find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("an undamaged exchange passes") {
  CHECK(outcome(damaged([](const request&, messages&) {}), plan_for("ragged", {api::payloadv, 10})).ok());
}

TEST_CASE("a dropped empty message is caught") {
  CHECK(says(outcome(damaged(drop_empty_messages), plan_for("ragged", {api::payloadv, 10})), "entry"));
}

TEST_CASE("a flipped byte is caught, and named") {
  const int last = test::ranks() - 1;
  CHECK(says(outcome(damaged(flip_last_byte), plan_for("dense", {api::payload, 100})),
             "payload on rank " + std::to_string(last) + " in round 0: entry " + std::to_string(last) +
                 ", from rank " + std::to_string(last) + ": item 99 is"));
}

TEST_CASE("two messages of one sender in the wrong order are caught") {
  CHECK(says(outcome(damaged(swap_within_a_sender), plan_for("ragged", {api::payload, 8})), "item"));
}

TEST_CASE("the previous round's data is caught") {
  const damage lag = [earlier = messages{}](const request& in, messages& got) mutable {
    if (in.round == 0) earlier = got;
    got = earlier;
  };
  CHECK(says(outcome(damaged(lag), plan_for("ring", {api::payload, 8})), "in round 1:"));
}

TEST_CASE("an exchange that does nothing cannot live off the one before it") {
  const contenders both{herald_contender(MPI_COMM_WORLD, {herald::algo::pex{}}),
                        own_exchange("idle", [](const request&, response&) {})};
  for (const case_results& one : run(MPI_COMM_WORLD, both, plan_for("classic", {api::payloadv}))) {
    CHECK(one.results.at(0).ok());
    CHECK_FALSE(one.results.at(1).ok());
  }
}

TEST_CASE("an exception is a failure, and a wrong exchange is not timed") {
  plan chosen = plan_for("ring", {api::payload, 8});
  chosen.timing = timing_plan{};
  const result verdict =
      outcome(damaged([](const request&, messages&) { throw herald::error{"no"}; }), chosen);
  CHECK(says(verdict, "it threw: no"));
  CHECK_FALSE(verdict.time);
}

TEST_CASE("receivers returned as senders are caught") {
  const auto mirror = own_exchange("mirror", [](const request& in, response& out) {
    out.senders.assign(in.receivers.begin(), in.receivers.end());
  });
  CHECK(outcome(mirror, plan_for("ring", {api::notify})).ok());
  CHECK(outcome(mirror, plan_for("all-to-one", {api::notify})).ok() == (test::ranks() == 1));
}

TEST_CASE("an NBX with one fixed tag is caught, and one with two tags passes") {
  const test::fresh_comm comm;
  plan chosen = plan_for("random", {api::notify});
  chosen.delay_us = 200;
  CHECK(outcome(nbx_with_tags(2, comm), chosen).ok());
  chosen.rounds = test::ranks() == 1 ? 1 : 5000;  // The first fault ends the case.
  CHECK(outcome(nbx_with_tags(1, comm), chosen).ok() == (test::ranks() == 1));
}

TEST_CASE("a superset callback is checked like any algorithm") {
  const auto verdict_for = [](const herald::superset_callback& callback) {
    return outcome(herald_contender(MPI_COMM_WORLD, thorough_setup(herald::algo::superset{callback})),
                   plan_for("ring", {api::payloadv, 10}));
  };
  CHECK(verdict_for([](std::span<const int> receivers, std::vector<int>&, std::vector<int>& senders) {
          senders.assign(receivers.begin(), receivers.end());
        }).ok());
  CHECK(verdict_for([](std::span<const int>, std::vector<int>&, std::vector<int>&) {}).ok() ==
        (test::ranks() == 1));
}

TEST_CASE("a failing case is shrunk to one message, saved, and fails again when replayed") {
  const auto broken = damaged(flip_last_byte);
  plan chosen = plan_for("dense", {api::payloadv, 300});
  chosen.save_directory = ".";
  const result verdict = outcome(broken, chosen);
  REQUIRE(says(verdict, "shrunk to 1 message(s) in 1 round(s)"));

  const std::string path = verdict.failure.substr(verdict.failure.find("./herald-case-"));
  chosen.patterns = {read_saved_case(MPI_COMM_WORLD, path)};
  chosen.save_directory = "";
  if (test::rank() == 0) std::remove(path.c_str());
  const case_results replayed = run(MPI_COMM_WORLD, {broken}, chosen).at(0);
  CHECK(replayed.messages == 1);
  CHECK(replayed.items == 1);
  CHECK(says(replayed.results.at(0), "item 0 is"));
}
