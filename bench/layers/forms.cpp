// What the other ways to make each call cost, from C++ and from C, beside the blocking call that reuses its
// result.

#include <herald/herald.h>
#include <herald/one_shot.hpp>

#include "layers/c_caller.hpp"
#include "layers/traffic.hpp"

namespace herald::bench::layers {
namespace {

// `blocking(n, round, result...)` and `start(n, round)` make the call in C++. `in_c(function, handle, round,
// last)` hands its arguments to either of the two functions of C.
template <class Result, class Blocking, class Start, class InC, class CBlocking, class CStart>
void hold_forms(const contest& rules, const traffic& t, const char* name, Blocking blocking, Start start,
                InC in_c, CBlocking c_blocking, CStart c_start) {
  notifier n = rules.n;
  MPI_Comm comm = n.comm();
  Result result;
  const auto checked = [&](auto call) {
    return [&, call](std::size_t round, bool verify) {
      if (verify) result = {};
      call(round);
      return !verify || t.was_delivered(round, result);
    };
  };

  c_caller c{comm};
  const auto checked_c = [&](auto call) {
    return [&, call](std::size_t round, bool verify) {
      if (verify) herald_inbox_free(&c.in);
      if (call(round) != HERALD_OK) return false;
      const bool has_values = !std::is_same_v<Result, std::vector<int>> && t.width > 0;
      return (!has_values || c.in.values != nullptr) &&
             (!verify ||
              t.was_delivered(round, {c.in.senders, c.in.count}, static_cast<value*>(c.in.values)));
    };
  };
  const auto c_start_wait = [&](std::size_t round) {
    herald_request* request = nullptr;
    const herald_status status = in_c(c_start, c.handle, round, &request);
    return status == HERALD_OK ? herald_wait(&request, &c.in) : status;
  };

  rules.hold(name,
             {{"blocking C++", true, checked([&](std::size_t round) { blocking(n, round, result); })},
              {"returning", false, checked([&](std::size_t round) { result = blocking(n, round); })},
              {"one-shot", false,
               checked([&](std::size_t round) { blocking(default_notifier(comm), round, result); })},
              {"start then wait", false, checked([&](std::size_t round) { start(n, round).wait(result); })},
              {"C API", false,
               checked_c([&](std::size_t round) { return in_c(c_blocking, c.handle, round, &c.in); })},
              {"C start then wait", false, checked_c(c_start_wait)}});
}

void notify_forms(const contest& rules, const traffic& t) {
  hold_forms<std::vector<int>>(
      rules, t, "notify",
      [&](notifier& n, std::size_t round, auto&... out) { return n.notify(t.receivers[round], out...); },
      [&](notifier& n, std::size_t round) { return n.start_notify(t.receivers[round]); },
      [&](auto function, herald_notifier* n, std::size_t round, auto last) {
        return function(n, t.receivers[round].data(), t.messages, last);
      },
      herald_notify, herald_start_notify);
}

void payload_forms(const contest& rules, const traffic& t) {
  hold_forms<inbox<value>>(
      rules, t, "payload",
      [&](notifier& n, std::size_t round, auto&... out) {
        return n.notify_payload(t.receivers[round], t.values[round], t.width, out...);
      },
      [&](notifier& n, std::size_t round) {
        return n.start_payload(t.receivers[round], t.values[round], t.width);
      },
      [&](auto function, herald_notifier* n, std::size_t round, auto last) {
        return function(n, t.receivers[round].data(), t.messages, t.values[round].data(),
                        t.width * sizeof(value), last);
      },
      herald_notify_payload, herald_start_payload);
}

void payloadv_forms(const contest& rules, const traffic& t) {
  hold_forms<inbox<value>>(
      rules, t, "payloadv",
      [&](notifier& n, std::size_t round, auto&... out) {
        return n.notify_payloadv(t.receivers[round], t.values[round], t.offsets, out...);
      },
      [&](notifier& n, std::size_t round) {
        return n.start_payloadv(t.receivers[round], t.values[round], t.offsets);
      },
      [&](auto function, herald_notifier* n, std::size_t round, auto last) {
        return function(n, t.receivers[round].data(), t.messages, t.values[round].data(), sizeof(value),
                        t.offsets.data(), last);
      },
      herald_notify_payloadv, herald_start_payloadv);
}

}  // namespace

void forms_contest(const contest& rules) {
  const traffic t{rules};
  notify_forms(rules, t);
  if (t.width > 0) payload_forms(rules, t);  // C has no elements of size 0.
  payloadv_forms(rules, t);
}

}  // namespace herald::bench::layers
