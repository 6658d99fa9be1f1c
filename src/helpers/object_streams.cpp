// cereal's own binary archives write to streams, and users' classes may support no others. So these streams
// lead straight into an outbox and out of an inbox.

#include <herald/detail/bytes.hpp>
#include <herald/detail/object_streams.hpp>
#include <herald/detail/raw_outbox.hpp>
#include <herald/error.hpp>

#include "base/fail.hpp"
#include "helpers/thrown.hpp"

#include <atomic>
#include <istream>
#include <memory>
#include <string>

namespace herald::detail {
namespace {

class message_streams : std::streambuf {
 public:
  raw_outbox outbox{1, 1};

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
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    copy_bytes(outbox.extend(peer_, count), bytes, count);
    return count;
  }

  std::streamsize xsgetn(char* bytes, std::streamsize count) override {
    if (static_cast<std::size_t>(count) > unread_.size()) refuse("shorter");
    copy_bytes(reinterpret_cast<std::byte*>(bytes), unread_.data(), count);
    unread_ = unread_.subspan(count);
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

/// Making a stream and an outbox takes as long as a small call, so the process keeps one pair.
constinit std::atomic<message_streams*> spare_streams{nullptr};
constexpr std::size_t most_kept_bytes = std::size_t{1} << 20;

}  // namespace

void exchange_objects(const notifier& n, std::size_t object_size,
                      const std::function<void(const open_message&)>& write_all,
                      const std::function<void(int sender, std::istream& message)>& read_one) {
  std::unique_ptr<message_streams> streams{spare_streams.exchange(nullptr)};
  raw_inbox arrived;
  collectively("exchange", [&] {
    if (streams == nullptr) streams = std::make_unique<message_streams>();
    std::string fault;
    try {
      write_all([&](int receiver) -> std::ostream& { return streams->to(receiver); });
    } catch (...) {
      streams->outbox.clear();
      fault = describe_thrown("writing an object");
    }

    const terms agreed{"exchange", {{{"size of the objects' type", object_size}}}};
    call input{.fault = fault, .agreed = &agreed};
    streams->outbox.send(n, input, {.messages = &arrived});
  });

  const std::span<const std::size_t> offsets = arrived.offsets();
  for (std::size_t i = 0; i < arrived.size(); ++i) {
    const int sender = arrived.senders()[i];
    read_one(sender,
             streams->from(sender, arrived.values().subspan(offsets[i], offsets[i + 1] - offsets[i])));
    streams->check_all_read();
  }
  if (streams->outbox.capacity() <= most_kept_bytes) streams.reset(spare_streams.exchange(streams.release()));
}

}  // namespace herald::detail
