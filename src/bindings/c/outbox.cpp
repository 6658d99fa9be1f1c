#include <herald/c/exchange.h>
#include <herald/c/outbox.h>
#include <herald/detail/raw_outbox.hpp>

#include "bindings/c/arguments.hpp"
#include "bindings/c/inbox.hpp"

using namespace herald::bindings;
using herald::detail::raw_outbox;

struct herald_outbox {
  raw_outbox messages;
};
static_assert(std::is_standard_layout_v<herald_outbox>, "C finds the cursors at its start");

namespace {

std::span<std::byte> extend_message(herald_outbox* handle, int receiver, size_t count) {
  herald_outbox& outbox = required(handle, "the outbox");
  std::ptrdiff_t bytes = 0;
  if (__builtin_mul_overflow(count, outbox.messages.element_size(), &bytes)) raw_outbox::refuse_count(count);
  return {outbox.messages.extend(receiver, bytes), static_cast<size_t>(bytes)};
}

}  // namespace

herald_status herald_outbox_create(size_t element_size, herald_outbox** outbox) {
  return local_call([&] {
    required(outbox, "the place for the outbox") = nullptr;
    if (element_size == 0 || element_size > PTRDIFF_MAX)
      throw herald::error{"herald: element_size is out of range"};
    *outbox = new herald_outbox{{element_size, alignment_for(element_size)}};
  });
}

void herald_outbox_destroy(herald_outbox** outbox) { destroy(outbox); }

herald_status herald_outbox_append(herald_outbox* outbox, int receiver, const void* values, size_t count) {
  return local_call([&] {
    if (values == nullptr && count > 0) throw_null("values");
    const std::span<std::byte> place = extend_message(outbox, receiver, count);
    herald::detail::copy_bytes(place.data(), values, place.size());
  });
}

herald_status herald_outbox_push_slowly(herald_outbox* outbox, int receiver, const void* value, size_t size) {
  const herald_status status =
      local_call([&] { require_item_size(size, required(outbox, "the outbox").messages.element_size()); });
  return status == HERALD_OK ? herald_outbox_append(outbox, receiver, value, 1) : status;
}

void* herald_outbox_extend(herald_outbox* outbox, int receiver, size_t count) {
  void* place = nullptr;
  local_call([&] { place = extend_message(outbox, receiver, count).data(); });
  return place;
}

herald_status herald_outbox_send(herald_outbox* outbox, herald_notifier* notifier, herald_inbox* inbox) {
  if (outbox == nullptr) return herald_refuse(notifier, nullptr, 0, "the outbox is null");
  const std::span<const int> receivers = outbox->messages.receivers();
  if (inbox == nullptr)
    return herald_refuse(notifier, receivers.data(), receivers.size(), "the inbox is null");
  return collective_call("outbox::send", [&] {
    const herald::notifier& n = notifier_of(notifier);
    fill_messages(*inbox, [&](auto& out) { outbox->messages.send(n, out); });
  });
}

void herald_outbox_clear(herald_outbox* outbox) {
  if (outbox != nullptr) outbox->messages.clear();
}

size_t herald_outbox_size(const herald_outbox* outbox) {
  return outbox != nullptr ? outbox->messages.receivers().size() : 0;
}
