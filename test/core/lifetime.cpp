#include <array>
#include <optional>

#include "core/traffic.hpp"

using namespace test;

TEST_CASE("thousands of notifiers may be alive, and any rank may destroy its own alone") {
  const fresh_comm comm;
  const std::vector<std::string> names = herald::algorithm_names();
  std::vector<herald::notifier> many;
  const std::size_t count = ranks() <= 3 ? 3000 : 100;
  many.reserve(count);
  for (std::size_t i = 0; i < count; ++i) many.emplace_back(comm, herald::algorithm{names[i % names.size()]});
  herald::notifier kept = many.back();
  if (rank() == 0) many.clear();
  check_round(kept, {1});
}

TEST_CASE("a notifier and a call may outlive their communicator") {
  std::optional<fresh_comm> comm{std::in_place};
  herald::notifier n{*comm, herald::algo::rsx{}};
  const traffic calls{1};
  const mail sent = calls.own();
  auto call = n.start_notify(sent.receivers);
  comm.reset();
  CHECK(calls.discovered(call.wait()));
  CHECK(mentions(error_of([&] { n.notify(sent.receivers); }), "has been freed"));
  CHECK(n.description() == "rsx");
}

TEST_CASE("large results stay as they are through later calls, and outlive their communicator") {
  std::vector<herald::inbox<std::uint32_t>> kept;
  const auto calls = [](int seed) { return traffic{.seed = seed, .most_messages = 3, .lengths = {70000}}; };
  {
    const fresh_comm comm;
    herald::notifier n{comm, herald::algo::node{}};
    for (int seed = 0; seed < 12; ++seed) {
      const mail sent = calls(seed).own();
      auto& in = kept.emplace_back(n.notify_payload(sent.receivers, sent.values, 70000));
      for (int echo = 0; echo < 2; ++echo) n.notify_payloadv(in.senders(), in.values(), in.offsets(), in);
    }
  }
  for (int seed = 0; seed < 12; ++seed) CHECK(calls(seed).delivered(kept[seed]));
}

TEST_CASE("notifiers may be destroyed after MPI_Finalize") {
  static herald::notifier on_world{MPI_COMM_WORLD, herald::algo::rsx{}};
  static herald::notifier on_self{MPI_COMM_SELF};
  static const herald::pending<void> never_waited_for = on_world.start_notify(std::array{0});
  CHECK(on_self.notify(std::array{0}) == std::vector{0});
  check_round(on_world, {1});
}

TEST_CASE("freeing a communicator waits for nobody, whatever it has been used for") {
  std::array<std::optional<fresh_comm>, 2> comms;
  std::vector<herald::pending<void>> in_flight;
  const traffic calls{1};
  const mail sent = calls.own();
  for (auto& comm : comms) {
    under_every_algorithm([](herald::notifier& n) { n.notify({}); }, comm.emplace());
    in_flight.push_back(herald::default_notifier(*comm).start_notify(sent.receivers));
  }
  comms[rank() % 2].reset();
  MPI_Barrier(MPI_COMM_WORLD);
  comms[1 - rank() % 2].reset();
  for (auto& call : in_flight) CHECK(calls.discovered(call.wait()));
}

TEST_CASE("the default notifier of a freed communicator throws") {
  std::vector<herald::notifier*> gone(3);
  for (herald::notifier*& n : gone) n = &herald::default_notifier(fresh_comm{});
  for (herald::notifier* n : gone) CHECK(mentions(error_of([&] { n->notify({}); }), "has been freed"));
}

TEST_CASE("herald's copy of a communicator runs none of the user's attribute callbacks") {
  const fresh_comm comm;
  int copies = 0;
  int key = MPI_KEYVAL_INVALID;
  const auto count_copy = [](MPI_Comm, int, void* counter, void*, void*, int* keep) {
    ++*static_cast<int*>(counter);
    return *keep = 0;
  };
  MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, &copies);
  MPI_Comm_set_attr(comm, key, nullptr);
  herald::notify(comm, {});
  CHECK(copies == 0);
  MPI_Comm_free_keyval(&key);
}
