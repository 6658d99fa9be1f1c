// The three calls in all their forms, the outbox, and request_reply.

#include "step.hpp"

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>

namespace test::api {
namespace {

enum class kind { notify, payload, payloadv };

// What every rank sends in one call.
class traffic {
 public:
  traffic(step& s, kind asked) : call{asked}, width{asked == kind::payload ? s.length(s.shared) : 0}, s_{s} {}

  messages sent() const { return between(s_.rank, std::nullopt); }

  messages received() const {
    messages all;
    for (int from = 0; from < s_.size; ++from) {
      for (message& each : between(from, s_.rank)) all.push_back({from, std::move(each.data)});
    }
    return all;
  }

  // This rank's arguments, with a fault in them if it is to spoil the call.
  packed input() const {
    packed in{sent()};
    if (!s_.spoils) return in;
    if (call != kind::notify && s_.own.one_in(2)) {
      in.values.emplace_back(0);
    } else {
      in.ranks.push_back(s_.own.one_in(2) ? -1 : s_.size);
      in.values.resize(in.values.size() + width);
      in.offsets.push_back(in.values.size());
    }
    return in;
  }

  kind call;
  std::size_t width;

 private:
  messages between(int from, std::optional<int> only_to) const {
    dice choices = s_.dice_of(from, 0);
    const int most = s_.longest > 1000 ? 3 : s_.key % 5 == 0 ? 4 * s_.size + 40 : 6;
    messages list;
    for (int entry = choices.below(most); entry > 0; --entry) {
      const int to = s_.receiver(from, choices);
      const std::size_t length = call == kind::payloadv ? s_.length(choices) : width;
      if (only_to.value_or(to) == to) list.push_back({to, s_.values_of(from, entry, length)});
    }
    return list;
  }

  step& s_;
};

std::vector<int> senders_of(const messages& list) {
  std::vector<int> senders = packed{list}.ranks;
  senders.erase(std::unique(senders.begin(), senders.end()), senders.end());
  return senders;
}

messages by_rank(const messages& list, int ranks) {
  messages sorted;
  for (int rank = 0; rank < ranks; ++rank) {
    std::ranges::copy_if(list, std::back_inserter(sorted),
                         [&](const message& one) { return one.rank == rank; });
  }
  return sorted;
}

void notify(step& s) {
  const traffic all{s, kind::notify};
  const packed in = all.input();
  const int form = s.own.below(3);
  std::vector<int> senders = in.ranks;
  const bool done = s.spoiled.of([&] {
    if (form == 0) senders = s.n.notify(in.ranks);
    if (form == 1) s.n.notify(in.ranks, senders);
    if (form == 2) s.n.notify(senders, senders);
  });
  expect(senders == (done ? senders_of(all.received()) : in.ranks));
}

// Sends the kept inbox back where it came from, into itself.
void echo(step& s, const traffic& all) {
  herald::inbox<item>& box = s.result.box;
  s.succeeds([&] { s.n.notify_payloadv(box.senders(), box.values(), box.offsets(), box); });
  s.result.expect_to_hold(by_rank(all.sent(), s.size));
}

void payload_call(step& s, kind call) {
  const traffic all{s, call};
  const packed in = all.input();
  herald::inbox<item>& box = s.result.box;
  const bool reuses = s.own.one_in(2);
  const bool done = s.spoiled.of([&] {
    if (call == kind::payload && reuses) s.n.notify_payload(in.ranks, in.values, all.width, box);
    if (call == kind::payload && !reuses) box = s.n.notify_payload(in.ranks, in.values, all.width);
    if (call == kind::payloadv && reuses) s.n.notify_payloadv(in.ranks, in.values, in.offsets, box);
    if (call == kind::payloadv && !reuses) box = s.n.notify_payloadv(in.ranks, in.values, in.offsets);
  });
  if (!done) return;
  s.result.expect_to_hold(all.received());
  // Among neighbours, this rank cannot know that the call has succeeded on all.
  if (!s.neighbours_only && s.shared.one_in(3)) echo(s, all);
}

// Single bytes, so that messages begin at any address.
void one_shot(step& s) {
  const traffic all{s, kind::payloadv};
  const auto bytes_of = [](const items& values) {
    std::vector<std::uint8_t> bytes(values.size());
    std::ranges::transform(values, bytes.begin(), &item::sum);
    return bytes;
  };
  const packed in = all.input();
  const std::vector<std::uint8_t> bytes = bytes_of(in.values);
  herald::inbox<std::uint8_t> got;
  if (!s.spoiled.of([&] { got = herald::notify_payloadv(s.n.comm(), in.ranks, bytes, in.offsets); })) return;
  const packed right{all.received()};
  expect(std::ranges::equal(got.senders(), right.ranks) && std::ranges::equal(got.offsets(), right.offsets));
  expect(std::ranges::equal(got.values(), bytes_of(right.values)));
}

// A handle, and the input that it borrows.
template <class T>
struct started {
  packed in;
  herald::pending<T> call;
};

// Each rank ends the call in its own way. The input is overwritten as soon as the contract allows.
template <class T>
void leave_in_flight(step& s, const std::shared_ptr<started<T>>& state,
                     const std::function<void()>& wait_and_check) {
  const auto scribble = [state] {
    std::ranges::fill(state->in.ranks, -7);
    std::ranges::fill(state->in.offsets, 7);
    std::fill_n(state->in.values.data(), state->in.values.size(), item{7});
  };
  const outcome no_error{s.spoiled.watcher};
  const auto test = [=] {
    bool done = false;
    no_error.of([&] { done = state->call.test(); });
    if (done) scribble();
  };
  const auto end = [=, way = s.own.below(6)] {
    struct unwinding {};
    if (way > 1) wait_and_check();
    no_error.of([&] {
      try {
        const herald::pending<T> dropped = std::move(state->call);
        if (way == 0) throw unwinding{};
      } catch (const unwinding&) {  // NOLINT(bugprone-empty-catch): the unwinding was its purpose
      }
    });
    scribble();
  };
  s.in_flight.push_back({test, end});
}

void start_notify(step& s) {
  const traffic all{s, kind::notify};
  const auto state = std::make_shared<started<void>>(started<void>{all.input()});
  s.succeeds([&] { state->call = s.n.start_notify(state->in.ranks); });
  leave_in_flight(s, state, [state, ending = s.spoiled, right = senders_of(all.received())] {
    std::vector<int> senders{-1};
    const bool done = ending.of([&] { state->call.wait(senders); });
    expect(senders == (done ? right : std::vector{-1}));
  });
}

void start_payload_call(step& s, kind call) {
  const traffic all{s, call};
  const auto state = std::make_shared<started<item>>(started<item>{all.input()});
  packed& in = state->in;
  const bool temporary = s.own.one_in(3);
  s.succeeds([&] {
    if (call == kind::payload) {
      state->call = s.n.start_payload(in.ranks, in.values, all.width);
    } else if (temporary) {
      state->call = s.n.start_payloadv(in.ranks, items{std::move(in.values)}, in.offsets);
    } else {
      state->call = s.n.start_payloadv(in.ranks, in.values, in.offsets);
    }
  });
  leave_in_flight(s, state, [state, ending = s.spoiled, &result = s.result, right = all.received()] {
    result.expect_unchanged();
    if (ending.of([&] { state->call.wait(result.box); })) result.contents = right;
    result.expect_unchanged();
  });
}

void outbox(step& s) {
  const traffic all{s, kind::payloadv};
  herald::outbox<item> box;
  for (const auto& [to, data] : all.sent()) {
    if (data.size() == 1) {
      box.push(to, data[0]);
    } else if (s.own.one_in(2)) {
      box.append(to, data);
    } else {
      std::ranges::copy(data, box.extend(to, data.size()).begin());
    }
  }
  if (s.spoils) box.push(s.size, item{0});
  const std::size_t filled = box.size();
  const bool done = s.spoiled.of([&] { box.send(s.n, s.result.box); });
  expect(box.size() == (done ? 0 : filled));
  if (!done) return;

  messages joined;
  for (const auto& [from, data] : all.received()) {
    if (joined.empty() || joined.back().rank != from) joined.push_back({from, {}});
    joined.back().data.insert(joined.back().data.end(), data.begin(), data.end());
  }
  s.result.expect_to_hold(joined);
}

void request_reply(step& s) {
  const auto answer = [](int asker, int replier, std::span<const item> request, items& reply) {
    reply.assign(request.begin() + request.size() / 3, request.end());
    if ((asker + replier) % 3 != 0) reply.emplace_back(mix(asker, replier));
  };
  const traffic all{s, kind::payloadv};
  const packed in = all.input();
  const auto handler = [&](int from, std::span<const item> request, items& reply) {
    answer(from, s.rank, request, reply);
  };
  if (!s.spoiled.of([&] {
        herald::request_reply<item>(s.n, in.ranks, in.values, in.offsets, handler, s.result.box);
      })) {
    return;
  }
  messages replies;
  for (const auto& [to, request] : all.sent())
    answer(s.rank, to, request, replies.emplace_back(message{to}).data);
  s.result.expect_to_hold(replies);
}

}  // namespace

std::vector<operation> exchanges() {
  return {{"notify", notify, true},
          {"notify_payload", [](step& s) { payload_call(s, kind::payload); }, true},
          {"notify_payloadv", [](step& s) { payload_call(s, kind::payloadv); }, true},
          {"start_notify", start_notify, true},
          {"start_payload", [](step& s) { start_payload_call(s, kind::payload); }, true},
          {"start_payloadv", [](step& s) { start_payload_call(s, kind::payloadv); }, true},
          {"outbox", outbox, true},
          {"one-shot notify_payloadv", one_shot},
          {"request_reply", request_reply}};
}

}  // namespace test::api
