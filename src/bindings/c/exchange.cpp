#include <herald/c/exchange.h>

#include "bindings/c/arguments.hpp"
#include "bindings/c/inbox.hpp"

#include <memory>
#include <utility>
#include <vector>

using namespace herald::bindings;
using herald::detail::call;
using herald::detail::raw_pending;

namespace {

call notify_call(const int* receivers, size_t count) {
  arguments given;
  return {.receivers = given.array(receivers, count, "receivers is null"), .fault = given.fault()};
}

call payload_call(const int* receivers, size_t count, const void* values, size_t element_size) {
  arguments given;
  return given.payload(given.array(receivers, count, "receivers is null"), count, values, element_size);
}

call payloadv_call(const int* receivers, size_t count, const void* values, size_t element_size,
                   const size_t* offsets) {
  arguments given;
  return given.payloadv(given.array(receivers, count, "receivers is null"), count, values, element_size,
                        offsets);
}

void fail_call(const herald::notifier& n, std::span<const int> receivers, const char* cause) {
  std::vector<int> unused;
  herald::detail::run(n, {.receivers = receivers, .fault = cause}, {.senders = &unused});
}

herald_status run_call(herald_notifier* notifier, const call& input, herald_inbox* inbox) {
  return collective_call("notify", [&] {
    const herald::notifier& n = notifier_of(notifier);
    if (inbox == nullptr) return fail_call(n, input.receivers, "the inbox is null");
    fill(*inbox, input.kind, [&](herald::detail::result out) { herald::detail::run(n, input, out); });
  });
}

// A request is the call in flight itself, which spares an allocation.
herald_request* as_request(raw_pending pending) {
  return reinterpret_cast<herald_request*>(pending.release());
}

raw_pending take(herald_request*& request) {
  return raw_pending{reinterpret_cast<herald::detail::queued_call*>(std::exchange(request, nullptr))};
}

struct give_back {
  void operator()(raw_pending* lent) const { lent->release(); }
};

herald_status start_call(herald_notifier* notifier, const call& input, herald_request** request) {
  if (request != nullptr) *request = nullptr;
  return collective_call("start", [&] {
    const herald::notifier& n = notifier_of(notifier);
    if (request == nullptr) return fail_call(n, input.receivers, "the request is null");
    *request = as_request(herald::detail::start(n, input, false));
  });
}

}  // namespace

void herald_inbox_free(herald_inbox* inbox) {
  if (inbox != nullptr) delete std::exchange(*inbox, {}).memory;
}

[[gnu::flatten]] herald_status herald_notify(herald_notifier* notifier, const int* receivers, size_t count,
                                             herald_inbox* inbox) {
  return run_call(notifier, notify_call(receivers, count), inbox);
}

[[gnu::flatten]] herald_status herald_notify_payload(herald_notifier* notifier, const int* receivers,
                                                     size_t count, const void* values, size_t element_size,
                                                     herald_inbox* inbox) {
  return run_call(notifier, payload_call(receivers, count, values, element_size), inbox);
}

[[gnu::flatten]] herald_status herald_notify_payloadv(herald_notifier* notifier, const int* receivers,
                                                      size_t count, const void* values, size_t element_size,
                                                      const size_t* offsets, herald_inbox* inbox) {
  return run_call(notifier, payloadv_call(receivers, count, values, element_size, offsets), inbox);
}

herald_status herald_refuse(herald_notifier* notifier, const int* receivers, size_t count,
                            const char* cause) {
  return collective_call("notify", [&] {
    fail_call(notifier_of(notifier), notify_call(receivers, count).receivers, cause_or_default(cause));
  });
}

herald_status herald_start_notify(herald_notifier* notifier, const int* receivers, size_t count,
                                  herald_request** request) {
  return start_call(notifier, notify_call(receivers, count), request);
}

herald_status herald_start_payload(herald_notifier* notifier, const int* receivers, size_t count,
                                   const void* values, size_t element_size, herald_request** request) {
  return start_call(notifier, payload_call(receivers, count, values, element_size), request);
}

herald_status herald_start_payloadv(herald_notifier* notifier, const int* receivers, size_t count,
                                    const void* values, size_t element_size, const size_t* offsets,
                                    herald_request** request) {
  return start_call(notifier, payloadv_call(receivers, count, values, element_size, offsets), request);
}

herald_status herald_test(herald_request* request, int* done) {
  return collective_call("test", [&] {
    if (request == nullptr) throw_null("the request");
    int& answer = required(done, "done");
    raw_pending pending = take(request);
    const std::unique_ptr<raw_pending, give_back> lent{&pending};
    answer = pending.test();
  });
}

herald_status herald_wait(herald_request** request, herald_inbox* inbox) {
  return collective_call("wait", [&] {
    if (request == nullptr || *request == nullptr) throw_null("the request");
    herald_inbox& result = required(inbox, "the inbox");
    raw_pending pending = take(*request);
    fill(result, pending.kind(), [&](herald::detail::result out) { pending.wait(out); });
  });
}

void herald_request_free(herald_request** request) {
  if (request != nullptr) static_cast<void>(take(*request));
}
