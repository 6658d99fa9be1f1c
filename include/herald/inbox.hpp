#pragma once

#include <herald/detail/raw_inbox.hpp>
#include <herald/sendable.hpp>

#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>

namespace herald {

/// The messages that one call delivered: ordered by sender, then as each sender listed them.
template <class T>
class inbox {
  static_assert(detail::check_sendable<T>::value);

 public:
  struct message {
    int sender;
    std::span<const T> data;
  };

  class iterator {
   public:
    using value_type = message;
    using difference_type = std::ptrdiff_t;
    using iterator_concept = std::forward_iterator_tag;

    iterator() = default;
    iterator(const inbox* owner, std::size_t index) : owner_{owner}, index_{index} {}
    message operator*() const { return {owner_->senders()[index_], (*owner_)[index_]}; }
    iterator& operator++() { return *this = {owner_, index_ + 1}; }
    iterator operator++(int) { return std::exchange(*this, {owner_, index_ + 1}); }
    bool operator==(const iterator&) const = default;

   private:
    const inbox* owner_ = nullptr;
    std::size_t index_ = 0;
  };

  std::size_t size() const { return raw_.size(); }
  bool empty() const { return size() == 0; }

  /// The sender of each message.
  std::span<const int> senders() const { return raw_.senders(); }

  /// All messages, end to end.
  std::span<T> values() { return {reinterpret_cast<T*>(raw_.values().data()), offsets().back()}; }
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(raw_.values().data()), offsets().back()};
  }

  /// Message i is values()[offsets()[i]] up to values()[offsets()[i + 1]].
  std::span<const std::size_t> offsets() const { return raw_.offsets(); }

  std::span<const T> operator[](std::size_t i) const {
    return values().subspan(offsets()[i], offsets()[i + 1] - offsets()[i]);
  }

  iterator begin() const { return {this, 0}; }
  iterator end() const { return {this, size()}; }

  /// For layers that fill an inbox themselves.
  detail::raw_inbox& raw() { return raw_; }

 private:
  detail::raw_inbox raw_;
};

}  // namespace herald
