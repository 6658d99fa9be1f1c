// What the other ways to make a call cost, beside the blocking C++ call. Each rank shares its items among
// a few of the ranks after it.

#include <herald/herald.h>
#include <herald/one_shot.hpp>
#include <herald/request_reply.hpp>

#include "layers/contest.hpp"

#include <algorithm>
#include <array>

namespace herald::bench::layers {
namespace {

using value = std::uint64_t;

class traffic {
 public:
  explicit traffic(const contest& rules) : rules_{rules}, messages_{std::min(rules.n.size(), 4)} {
    for (int m = 0; m <= messages_; ++m) offsets.push_back(m * rules.items / messages_);
    for (std::size_t round = 0; round < rounds; ++round) {
      for (int m = 0; m < messages_; ++m) receivers[round].push_back(receiver(rules.n.rank(), round, m));
      for (std::size_t i = 0; i < rules.items; ++i)
        values[round].push_back(rules.draw(rules.n.rank(), round, i));
    }
  }

  bool was_delivered(std::size_t round, std::span<const int> senders, const value* arrived) const {
    std::size_t message = 0;
    for (int from = 0; from < rules_.n.size(); ++from) {
      for (int m = 0; m < messages_; ++m) {
        if (receiver(from, round, m) != rules_.n.rank()) continue;
        if (message == senders.size() || senders[message] != from) return false;
        ++message;
        for (std::size_t i = offsets[m]; i < offsets[m + 1]; ++i) {
          if (*arrived++ != rules_.draw(from, round, i)) return false;
        }
      }
    }
    return message == senders.size();
  }

  std::array<std::vector<int>, rounds> receivers;
  std::array<std::vector<value>, rounds> values;
  std::vector<std::size_t> offsets;

 private:
  int receiver(int from, std::size_t round, int message) const {
    return (from + 1 + static_cast<int>(round) + message) % rules_.n.size();
  }

  const contest& rules_;
  int messages_;
};

// Hardly more than a copy, so that the work of answering hides nothing.
void append_answers(std::span<const value> request, std::vector<value>& answers) {
  answers.insert(answers.end(), request.begin(), request.end());
  if (!request.empty()) answers.back() = ~answers.back();
}

}  // namespace

void forms_contest(const contest& rules) {
  notifier n = rules.n;
  MPI_Comm comm = n.comm();
  const traffic t{rules};
  inbox<value> in;
  const auto checked = [&](auto call) {
    return [&, call](std::size_t round, bool verify) {
      call(t.receivers[round], t.values[round]);
      return !verify || t.was_delivered(round, in.senders(), in.values().data());
    };
  };
  const auto blocking = [&](auto& to, auto& values) { n.notify_payloadv(to, values, t.offsets, in); };
  const auto one_shot = [&](auto& to, auto& values) { notify_payloadv(comm, to, values, t.offsets, in); };
  const auto start_wait = [&](auto& to, auto& values) { n.start_payloadv(to, values, t.offsets).wait(in); };

  herald_notifier* handle = nullptr;
  if (herald_create(comm, nullptr, &handle) != HERALD_OK) throw error{herald_error_message()};
  herald_inbox c_in = HERALD_INBOX_INIT;
  const auto from_c = [&](std::size_t round, bool verify) {
    const std::vector<int>& to = t.receivers[round];
    const herald_status status = herald_notify_payloadv(handle, to.data(), to.size(), t.values[round].data(),
                                                        sizeof(value), t.offsets.data(), &c_in);
    return status == HERALD_OK &&
           (!verify || t.was_delivered(round, {c_in.senders, c_in.count}, static_cast<value*>(c_in.values)));
  };

  rules.hold("neighbours", {{"blocking C++", true, checked(blocking)},
                            {"C API", false, from_c},
                            {"one-shot", false, checked(one_shot)},
                            {"start then wait", false, checked(start_wait)}});
  herald_inbox_free(&c_in);
  herald_destroy(&handle);
}

void request_reply_contest(const contest& rules) {
  notifier n = rules.n;
  const traffic t{rules};
  inbox<value> replies;
  const auto is_right = [&](std::size_t round, bool in_request_order) {
    const std::vector<int>& asked = t.receivers[round];
    if (!std::ranges::is_permutation(replies.senders(), asked)) return false;
    if (in_request_order && !std::ranges::equal(replies.senders(), asked)) return false;
    return std::all_of(replies.begin(), replies.end(), [&](const inbox<value>::message& reply) {
      const auto m = std::ranges::find(asked, reply.sender) - asked.begin();
      std::vector<value> expected;
      append_answers(std::span{t.values[round]}.subspan(t.offsets[m], t.offsets[m + 1] - t.offsets[m]),
                     expected);
      return std::ranges::equal(reply.data, expected);
    });
  };

  const auto layered = [&](std::size_t round, bool verify) {
    const auto handler = [](int, std::span<const value> request, std::vector<value>& reply) {
      append_answers(request, reply);
    };
    request_reply(n, t.receivers[round], t.values[round], t.offsets, handler, replies);
    return !verify || is_right(round, true);
  };

  inbox<value> requests;
  std::vector<value> answers;
  const auto by_hand = [&](std::size_t round, bool verify) {
    n.notify_payloadv(t.receivers[round], t.values[round], t.offsets, requests);
    answers.clear();
    for (const auto [from, request] : requests) append_answers(request, answers);
    n.notify_payloadv(requests.senders(), answers, requests.offsets(), replies);
    return !verify || is_right(round, false);
  };

  rules.hold("neighbours", {{"request_reply", false, layered}, {"two payload calls", true, by_hand}});
}

}  // namespace herald::bench::layers
