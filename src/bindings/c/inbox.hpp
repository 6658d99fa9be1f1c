#pragma once

#include <herald/c/inbox.h>
#include <herald/detail/call.hpp>

#include <vector>

struct herald_inbox_memory {
  std::vector<int> senders;
  herald::detail::raw_inbox messages;
};

namespace herald::bindings {

inline herald_inbox_memory& memory_of(herald_inbox& inbox) {
  if (inbox.memory == nullptr) inbox.memory = new herald_inbox_memory;
  return *inbox.memory;
}

/// Lets `call(raw_inbox&)` deliver its messages, and shows them in the inbox's fields.
template <class Call>
void fill_messages(herald_inbox& inbox, Call call) {
  detail::raw_inbox& messages = memory_of(inbox).messages;
  call(messages);
  inbox = {messages.size(), messages.senders().data(), messages.offsets().data(), messages.values().data(),
           inbox.memory};
}

/// The same for `call(result)`, which may be a notify.
template <class Call>
void fill(herald_inbox& inbox, detail::call_kind kind, Call call) {
  if (kind != detail::call_kind::notify) {
    return fill_messages(inbox, [&](detail::raw_inbox& out) { call(detail::result{.messages = &out}); });
  }
  std::vector<int>& senders = memory_of(inbox).senders;
  call(detail::result{.senders = &senders});
  inbox = {senders.size(), senders.data(), nullptr, nullptr, inbox.memory};
}

}  // namespace herald::bindings
