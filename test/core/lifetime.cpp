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
