#include "core/traffic.hpp"

#include <algorithm>
#include <random>

namespace test {
namespace {

// Calls `visit(receiver, length, first value)` for each of a sender's messages.
template <class Visit>
void for_each_message(const traffic& calls, int sender, Visit visit) {
  std::minstd_rand random{static_cast<unsigned>(calls.seed * 7919 + sender * 104729 + 1)};
  random.discard(2);
  const int size = ranks(calls.comm);
  for (auto left = random() % (calls.most_messages + 1); left > 0; --left) {
    const auto receiver = static_cast<int>(random() % size);
    const std::size_t length = calls.lengths[random() % calls.lengths.size()];
    visit(receiver, length, static_cast<std::uint32_t>(random()));
  }
}

void add(mail& list, int peer, std::size_t length, std::uint32_t value) {
  list.receivers.push_back(peer);
  list.values.resize(list.values.size() + length);
  std::uint32_t* place = list.values.data() + list.offsets.back();
  for (std::size_t i = 0; i < length; ++i) place[i] = value++;
  list.offsets.push_back(list.values.size());
}

// With the senders in place of the receivers.
mail expected(const traffic& calls) {
  mail list;
  const int here = rank(calls.comm);
  for (int sender = 0; sender < ranks(calls.comm); ++sender) {
    for_each_message(calls, sender, [&](int receiver, std::size_t length, std::uint32_t value) {
      if (receiver == here) add(list, sender, length, value);
    });
  }
  return list;
}

template <class T>
bool same(const std::vector<T>& wanted, std::span<const T> got) {
  return std::equal(wanted.data(), wanted.data() + wanted.size(), got.data(), got.data() + got.size());
}

}  // namespace

mail traffic::from(int sender) const {
  mail list;
  for_each_message(*this, sender, [&](int receiver, std::size_t length, std::uint32_t value) {
    add(list, receiver, length, value);
  });
  return list;
}

bool traffic::delivered(const herald::inbox<std::uint32_t>& got) const {
  const mail wanted = expected(*this);
  return same(wanted.receivers, got.senders()) && same(wanted.offsets, got.offsets()) &&
         same(wanted.values, got.values());
}

bool traffic::discovered(const std::vector<int>& senders) const {
  std::vector<int> wanted = expected(*this).receivers;
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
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

void for_each_algorithm(const std::function<void(const herald::algorithm&)>& body) {
  for (const std::string& name : herald::algorithm_names()) {
    const doctest::String algorithm = name.c_str();
    CAPTURE(algorithm);
    body(herald::parse_algorithm(name));
  }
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
