#include <herald/c/message_queue.h>
#include <herald/detail/raw_queue.hpp>

#include "bindings/c/arguments.hpp"

#include <exception>
#include <functional>
#include <string>
#include <utility>

using namespace herald::bindings;

struct herald_queue {
  herald::detail::raw_queue items;  // First, since C finds the cursors at the handle's start.
  int callbacks_running = 0;
  std::exception_ptr failed_send{};  // An exception must not cross the caller's callback, so it waits here.
};

namespace {

template <class Callback>
void call_back(herald_queue& queue, const char* name, Callback callback) {
  ++queue.callbacks_running;
  const int status = callback();
  --queue.callbacks_running;
  if (queue.failed_send) std::rethrow_exception(std::exchange(queue.failed_send, nullptr));
  if (status != 0)
    throw herald::error{std::string{"herald: "} + name + " returned " + std::to_string(status)};
}

}  // namespace

herald_status herald_queue_create(herald_notifier* notifier, size_t item_size, size_t buffer_bytes,
                                  herald_queue** queue) {
  if (queue != nullptr) *queue = nullptr;
  return collective_call("message_queue", [&] {
    const herald::notifier& n = notifier_of(notifier);
    arguments given;
    given.check(item_size != 0 && item_size <= PTRDIFF_MAX, "item_size is out of range");
    given.check(queue != nullptr, "the place for the queue is null");
    agree(n, {"message_queue", {{{"item size", item_size}}}}, given.fault());
    *queue = new herald_queue{{n, {item_size, alignment_for(item_size)}, buffer_bytes}};
  });
}

void herald_queue_destroy(herald_queue** queue) { destroy(queue); }

herald_status herald_queue_run(herald_queue* queue, herald_producer produce, herald_handler handle,
                               void* context) {
  const auto producer = [&] {
    if (produce != nullptr) call_back(*queue, "the producer", [&] { return produce(context, queue); });
  };
  const auto handler = [&](int sender, std::span<const std::byte> items) {
    call_back(*queue, "the handler", [&] {
      return handle(context, queue, sender, items.data(), items.size() / queue->items.item_size());
    });
  };
  return collective_call("message_queue::run", [&] {
    // By reference, so that std::function allocates nothing.
    required(queue, "the queue")
        .items.run(std::ref(producer), std::ref(handler), handle == nullptr ? "the handler is null" : "");
  });
}

herald_status herald_queue_send_slowly(herald_queue* queue, int receiver, const void* item, size_t size) {
  return local_call([&] {
    herald_queue& q = required(queue, "the queue");
    try {
      if (item == nullptr) throw_null("the item");
      require_item_size(size, q.items.item_size());
      q.items.send(receiver, item);
    } catch (...) {
      if (q.callbacks_running > 0 && !q.failed_send) q.failed_send = std::current_exception();
      throw;
    }
  });
}
