#pragma once

#include <herald/detail/export.h>
#include <herald/detail/section_format.hpp>
#include <herald/outbox.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace herald {

/// One growing message of typed sections per receiver, filled in any order. Only `send` is collective.
/// Like an `outbox`, it sends from where the values were put, and is best reused from round to round.
class section_writer {
 public:
  /// Appends a section that holds a copy of `values`, which may be empty.
  template <detail::contiguous_values Values>
  void append(int receiver, const Values& values) {
    copy_in(receiver, detail::tag_of<detail::value_of<Values>>(), std::size(values),
            detail::bytes_of(values));
  }

  void append_string(int receiver, std::string_view text) {
    copy_in(receiver, detail::string_tag, text.size(), detail::bytes_of(text));
  }

  /// Appends a section of one value.
  template <class T>
  void push(int receiver, const T& value) {
    append(receiver, std::span<const T>{&value, 1});
  }

  /// Appends a section of `count` values for the caller to write, before the writer next changes.
  template <class T>
  std::span<T> extend(int receiver, std::size_t count) {
    if (count > PTRDIFF_MAX / 2 / sizeof(T)) detail::raw_outbox::refuse_count(count);
    return {reinterpret_cast<T*>(add_section(receiver, detail::tag_of<T>(), count, count * sizeof(T))),
            count};
  }

  /// The number of messages.
  std::size_t size() const { return messages_.receivers().size(); }
  bool empty() const { return size() == 0; }
  void clear() { messages_.clear(); }

  /// The receiver's message so far, valid until the writer next changes.
  std::span<const std::byte> message_to(int receiver) const { return messages_.message_to(receiver); }

  /// A copy of the messages end to end, for `start_payloadv` or `request_reply`; valid as long.
  outbox<std::byte>::packed pack() {
    const auto [values, offsets] = messages_.pack();
    return {messages_.receivers(), {values, offsets.back()}, offsets};
  }

  /// Delivers the messages in one `notify_payloadv`, and empties the writer unless that throws.
  /// Give each message that arrives to a `section_reader`.
  inbox<std::byte> send(notifier& n) {
    inbox<std::byte> out;
    send(n, out);
    return out;
  }
  void send(notifier& n, inbox<std::byte>& out) { messages_.send(n, out.raw()); }

 private:
  void copy_in(int receiver, detail::section_tag tag, std::size_t count, std::span<const std::byte> values) {
    detail::copy_bytes(add_section(receiver, tag, count, values.size()), values.data(), values.size());
  }

  std::byte* add_section(int receiver, detail::section_tag tag, std::size_t count, std::size_t bytes) {
    const detail::section_header header{tag, detail::section_header::check_of(tag, count), count};
    const std::size_t size = sizeof header + detail::padded_section(bytes);
    const std::size_t before = message_to(receiver).size();
    const std::size_t added = size + (before == 0 ? sizeof(detail::message_header) : 0);
    const std::span message{messages_.extend(receiver, added) - before, before + added};
    if (bytes % detail::section_alignment != 0) {
      // Zeroes the padding; the values overwrite the rest.
      std::memset(message.last(detail::section_alignment).data(), 0, detail::section_alignment);
    }
    const detail::message_header opening{.bytes = message.size()};
    std::memcpy(message.data(), &opening, sizeof opening);
    std::memcpy(message.last(size).data(), &header, sizeof header);
    return message.last(size).data() + sizeof header;
  }

  detail::raw_outbox messages_{1, detail::section_alignment};
};

/// What a section holds.
struct section_info {
  section_type type;
  std::size_t element_size;
  std::size_t size;  ///< In elements.

  bool operator==(const section_info&) const = default;
};

/// Such as "100 x float64" or "3 x structure of 24 bytes".
HERALD_API std::string to_string(const section_info& section);

/// Reads one message of a `section_writer` from front to back. Its views point into the message.
///
/// The wrong type, reading past the end, and a damaged or shortened message throw `herald::error` on this
/// rank alone, and leave the reader where it was.
class HERALD_API section_reader {
 public:
  /// `message` must be aligned to 16 bytes, as it is in an inbox.
  explicit section_reader(std::span<const std::byte> message);

  bool done() const { return rest_.empty(); }

  /// Describes the next section.
  section_info peek() const;
  void skip();

  template <class T>
  std::span<const T> read() {
    const std::size_t count = expect(detail::tag_of<T>(), sizeof(T));
    if constexpr (detail::tag_of<T>() == detail::tag_of<bool>()) check_booleans(count);
    return {reinterpret_cast<const T*>(advance(count * sizeof(T))), count};
  }

  std::string_view read_string() {
    const std::size_t count = expect(detail::string_tag, 1);
    return {reinterpret_cast<const char*>(advance(count)), count};
  }

  /// Reads a section that must hold exactly one value.
  template <class T>
  T read_one() {
    if (expect(detail::tag_of<T>(), sizeof(T)) != 1) refuse("one value");
    return read<T>().front();
  }

 private:
  using header = detail::section_header;

  header next_header() const {
    if (done()) refuse_end();
    header next;
    std::memcpy(&next, rest_.data(), sizeof next);
    return next;
  }

  bool is_whole(const header& next, std::size_t element_size) const {
    return next.check == header::check_of(next.tag, next.count) &&
           next.count <= (rest_.size() - sizeof next) / element_size;
  }

  /// The length of the next section, which must be whole and have this tag.
  std::size_t expect(detail::section_tag tag, std::size_t element_size) const {
    const header next = next_header();
    if (next.tag != tag || !is_whole(next, element_size)) refuse(tag);
    return next.count;
  }

  const std::byte* advance(std::size_t bytes) {
    const std::byte* values = rest_.data() + sizeof(header);
    rest_ = rest_.subspan(sizeof(header) + detail::padded_section(bytes));
    ++index_;
    return values;
  }

  void check_booleans(std::size_t count) const;
  [[noreturn]] void refuse_end() const;
  [[noreturn]] void refuse(detail::section_tag wanted) const;
  [[noreturn]] void refuse(std::string_view wanted) const;

  std::span<const std::byte> rest_;  // Always a multiple of 16 bytes.
  std::size_t index_ = 0;
};

}  // namespace herald
