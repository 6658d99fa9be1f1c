// cereal's own binary archives write to streams, and users' classes may support no others. So these streams
// lead straight into an outbox and out of an inbox.

#include <herald/detail/bytes.hpp>
#include <herald/detail/object_streams.hpp>
#include <herald/detail/raw_outbox.hpp>
#include <herald/error.hpp>

#include "base/fail.hpp"
#include "base/memory_cache.hpp"
#include "helpers/thrown.hpp"
#include "pipeline/inbox_storage.hpp"

#include <istream>
#include <memory>
#include <string>
#include <utility>

namespace herald::detail {
namespace {

/// Most of what cereal copies is one length or one number, which needs no call of memcpy.
void copy_field(std::byte* to, const void* from, std::size_t bytes) {
  if (bytes == 8) return copy_bytes(to, from, 8);
  if (bytes == 4) return copy_bytes(to, from, 4);
  copy_bytes(to, from, bytes);
}

/// Making these takes as long as a small call, so between calls they lie in the cache.
class message_streams : std::streambuf {
 public:
  raw_outbox outbox{1, 1};
  raw_inbox arrived;

  static std::unique_ptr<message_streams> take() {
    const memory_block cached = take_from_cache({.free = free}, cache_budget);
    if (cached.data == nullptr) return std::make_unique<message_streams>();
    return std::unique_ptr<message_streams>{reinterpret_cast<message_streams*>(cached.data)};
  }

  static void give_back(std::unique_ptr<message_streams> used) {
    inbox_storage::trim(used->arrived);
    const std::size_t bytes = used->outbox.capacity() + least_cached_bytes;  // With the inbox's small block.
    give_to_cache({reinterpret_cast<std::byte*>(used.release()), bytes, 1, free});
  }

  std::ostream& to(int receiver) {
    outbox.extend(peer_ = receiver, 0);  // An empty object still makes a message.
    return stream_;
  }

  std::istream& from(int sender, std::span<const std::byte> message) {
    peer_ = sender;
    unread_ = message;
    return stream_;
  }

  void check_all_read() const {
    if (!unread_.empty()) refuse("longer");
  }

 private:
  static void free(const memory_block& block) { delete reinterpret_cast<message_streams*>(block.data); }

  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    copy_field(outbox.extend(peer_, count), bytes, count);
    return count;
  }

  std::streamsize xsgetn(char* bytes, std::streamsize count) override {
    if (static_cast<std::size_t>(count) > unread_.size()) refuse("shorter");
    copy_field(reinterpret_cast<std::byte*>(bytes), std::exchange(unread_, unread_.subspan(count)).data(),
               count);
    return count;
  }

  [[noreturn]] void refuse(const char* comparison) const {
    throw error{"herald: exchange: the object from rank " + std::to_string(peer_) + " is " + comparison +
                " than what this rank loads: the ranks' types differ, or a class loads other than it saves"};
  }

  std::iostream stream_{this};
  int peer_ = 0;
  std::span<const std::byte> unread_;
};

}  // namespace

void exchange_objects(const notifier& n, std::size_t object_size,
                      const std::function<void(const open_message&)>& write_all,
                      const std::function<void(int sender, std::istream& message)>& read_one) {
  std::unique_ptr<message_streams> streams;
  collectively("exchange", [&] {
    streams = message_streams::take();
    std::string fault;
    try {
      write_all([&](int receiver) -> std::ostream& { return streams->to(receiver); });
    } catch (...) {
      streams->outbox.clear();
      fault = describe_thrown("writing an object");
    }

    const collective_arguments arguments{"exchange", {{{"size of the objects' type", object_size}}}};
    call input{.fault = fault, .arguments = &arguments};
    streams->outbox.send(n, input, {.messages = &streams->arrived});
  });

  const raw_inbox& arrived = streams->arrived;
  const std::span<const std::size_t> offsets = arrived.offsets();
  for (std::size_t i = 0; i < arrived.size(); ++i) {
    const int sender = arrived.senders()[i];
    read_one(sender,
             streams->from(sender, arrived.values().subspan(offsets[i], offsets[i + 1] - offsets[i])));
    streams->check_all_read();
  }
  message_streams::give_back(std::move(streams));
}

}  // namespace herald::detail
