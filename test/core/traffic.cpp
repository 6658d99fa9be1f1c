#include "core/traffic.hpp"

#include <algorithm>
#include <random>

namespace test {

std::vector<message> traffic::operator()(int sender) const {
  std::minstd_rand random{static_cast<unsigned>(seed * 7919 + sender * 104729 + 1)};
  random.discard(2);
  std::vector<message> messages(random() % (most_messages + 1));
  for (message& one : messages) {
    one = {static_cast<int>(random() % ranks(comm)),
           lengths[random() % lengths.size()] * sizeof(std::uint32_t)};
  }
  return messages;
}

bool traffic::discovered(const std::vector<int>& senders) const {
  std::vector<int> wanted;
  for (int sender = 0; sender < ranks(comm); ++sender) {
    if (std::ranges::count((*this)(sender), rank(comm), &message::receiver) > 0) wanted.push_back(sender);
  }
  return senders == wanted;
}

void check_round(herald::notifier& n, traffic calls) {
  CAPTURE(calls.seed);
  calls.comm = n.comm();
  const mail variable = calls.own();
  CHECK(calls.delivered(n.notify_payloadv(variable.receivers, variable.values, variable.offsets)));

  calls.lengths = {calls.lengths[calls.seed % calls.lengths.size()]};
  calls.seed += 1000;
  const mail fixed = calls.own();
  CHECK(calls.delivered(n.notify_payload(fixed.receivers, fixed.values, calls.lengths[0])));

  calls.lengths = {0};
  calls.seed += 1000;
  CHECK(calls.discovered(n.notify(calls.own().receivers)));
}

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const herald::error& cause) {
    return cause.what();
  }
  return "no error";
}

}  // namespace test
