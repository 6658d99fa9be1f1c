#include "algorithms/node/relay.hpp"

#include <algorithm>
#include <iterator>

namespace herald::detail {

void relay::take_mail(mailer& mail) {
  leaving_.clear();
  list_mail(mail, leaving_);
  if (!mail.held.empty()) parked_.swap(mail.held);
  mail.held.clear();

  const auto stays = [&](const parcel& item) { return item.label.via == ranks.rank; };
  here_.clear();
  std::ranges::copy_if(leaving_, std::back_inserter(here_), stays);
  std::erase_if(leaving_, stays);
}

task relay::forward(post& call) {
  take_mail(call.mail);
  return then(stage_.relay(leaving_, here_, call.agreed), [this, &call] {
    call.mail.loose = here_;
    return task{};
  });
}

task relay::hand_in(post& call) {
  take_mail(call.mail);
  stage_.hand_in(leaving_, call.agreed);
  return {};
}

}  // namespace herald::detail
