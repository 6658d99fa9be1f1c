// Questions and answers in one call, beside the two payload calls that a code would otherwise write.

#include <herald/request_reply.hpp>

#include "layers/traffic.hpp"

namespace herald::bench::layers {
namespace {

// Hardly more than a copy, so that the work of answering hides nothing.
void append_answers(std::span<const value> request, std::vector<value>& answers) {
  answers.insert(answers.end(), request.begin(), request.end());
  if (!request.empty()) answers.back() = ~answers.back();
}

}  // namespace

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
