#include "algorithms/exchange.hpp"

#include <algorithm>

namespace herald::detail {

void exchange::isend_to_hops(std::span<const int> partners, tag use, send_mode mode) {
  const int self = ranks_->rank;
  if (!std::ranges::is_sorted(envelopes, {}, &envelope::hop))
    std::ranges::sort(envelopes, {}, &envelope::hop);

  auto partner = partners.begin();
  for (auto first = envelopes.begin(); first != envelopes.end();) {
    const int hop = first->hop;
    const auto last =
        std::find_if(first, envelopes.end(), [&](const envelope& item) { return item.hop != hop; });
    for (; partner != partners.end() && *partner <= hop; ++partner) {
      if (*partner < hop) messages.add(*partner, {});
    }
    if (hop != self) messages.add(hop, {first, last});
    first = last;
  }
  for (; partner != partners.end(); ++partner) messages.add(*partner, {});

  messages.isend(*ranks_, use, agreed, mode);
  std::erase_if(envelopes, [&](const envelope& item) { return item.hop != self; });
}

[[gnu::noinline]] void exchange::blame(std::string text) {
  agreed.set(agreement::fault);
  if (cause.empty()) cause = std::move(text);
}

void exchange::suspect(std::string text) {
  if (suspicion.empty()) suspicion = std::move(text);
}

}  // namespace herald::detail
