#include "algorithms/forwarder.hpp"

namespace herald::detail {

task forwarder::route(post& call) {
  call.carry(inline_bytes_);
  call.mail.held.clear();
  call.mail.loose = call.outgoing;
  return then(forward(call), [&call] {
    list_mail(call.mail, call.incoming);
    return task{};
  });
}

void list_mail(mailer& mail, std::vector<parcel>& list) {
  for (const parcel& item : std::exchange(mail.loose, {})) list.push_back(item);
  list_records(mail.held, list);
}

}  // namespace herald::detail
