#include "algorithms/router.hpp"

#include "algorithms/records.hpp"

namespace herald::detail {

task router::move(transfers& bulk) {
  in_flight.start(ranks, bulk);
  return in_flight.wait(ranks.link);
}

task forwarder::route(post& call) {
  call.carry(inline_bytes_);
  hold_outgoing(call);
  return then(forward(call), [&call] {
    list_incoming(call);
    return task{};
  });
}

void hold_outgoing(post& call) {
  call.mail.held.clear();
  for (const parcel& item : call.outgoing) append_record(call.mail.held, item.label, item.content);
}

void list_incoming(post& call) {
  for_each_record(call.mail.held,
                  [&](const record& label) { call.incoming.push_back({label, content_of(label)}); });
}

}  // namespace herald::detail
