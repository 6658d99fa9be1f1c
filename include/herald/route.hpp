#pragma once

#include <herald/detail/export.h>
#include <herald/detail/output.hpp>
#include <herald/notifier.hpp>

#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <vector>

namespace herald {
namespace detail {
struct untyped_route;
}

/// One destination per item, discovered once; then any number of arrays can travel there and back.
///
/// Making a route and moving data along it are collective, under the notifier's contract. Copying and
/// destroying one are local. A form that takes its result last resizes a `std::vector`; any other range
/// must have the right size already. The result may alias the input.
class HERALD_API route {
 public:
  /// The owner of an item that goes nowhere. It is not -1, so that a failed search is still an error.
  static constexpr int drop = std::numeric_limits<int>::min();

  /// Item i will go to rank owners[i]. Costs one `notify_payload`.
  route(const notifier& n, std::span<const int> owners);

  /// Sends `width` values per item. They arrive ordered by sender, then in the sender's order.
  template <detail::contiguous_values Values, class T = detail::value_of<Values>>
  std::vector<T> forward(const Values& items, std::size_t width = 1) const {
    std::vector<T> arrived;
    forward(items, width, arrived);
    return arrived;
  }
  template <detail::contiguous_values Values, detail::output_of_type<detail::value_of<Values>> Out>
  void forward(const Values& items, Out&& arrived) const {
    forward(items, 1, arrived);
  }
  template <detail::contiguous_values Values, detail::output_of_type<detail::value_of<Values>> Out>
  void forward(const Values& items, std::size_t width, Out&& arrived) const {
    move(direction::forward, detail::payload_call({}, items, width), detail::output_of(arrived));
  }

  /// Sends `width` values per arrived item back, into the original order. A dropped item gets zero bytes.
  template <detail::contiguous_values Values, class T = detail::value_of<Values>>
  std::vector<T> reverse(const Values& answers, std::size_t width = 1) const {
    std::vector<T> back;
    reverse(answers, width, back);
    return back;
  }
  template <detail::contiguous_values Values, detail::output_of_type<detail::value_of<Values>> Out>
  void reverse(const Values& answers, Out&& back) const {
    reverse(answers, 1, back);
  }
  template <detail::contiguous_values Values, detail::output_of_type<detail::value_of<Values>> Out>
  void reverse(const Values& answers, std::size_t width, Out&& back) const {
    move(direction::reverse, detail::payload_call({}, answers, width), detail::output_of(back));
  }

  /// Item i is values[offsets[i]] up to values[offsets[i + 1]]. Each arrives as one message.
  template <detail::contiguous_values Values, class T = detail::value_of<Values>>
  inbox<T> forwardv(const Values& values, std::span<const std::size_t> offsets) const {
    inbox<T> arrived;
    forwardv(values, offsets, arrived);
    return arrived;
  }
  template <detail::contiguous_values Values>
  void forwardv(const Values& values, std::span<const std::size_t> offsets,
                inbox<detail::value_of<Values>>& arrived) const {
    move(direction::forward, detail::payloadv_call({}, values, offsets), arrived.raw());
  }

  /// Message i of the result answers item i, and its sender is owners[i]. A dropped item's is empty.
  template <detail::contiguous_values Values, class T = detail::value_of<Values>>
  inbox<T> reversev(const Values& values, std::span<const std::size_t> offsets) const {
    inbox<T> back;
    reversev(values, offsets, back);
    return back;
  }
  template <detail::contiguous_values Values>
  void reversev(const Values& values, std::span<const std::size_t> offsets,
                inbox<detail::value_of<Values>>& back) const {
    move(direction::reverse, detail::payloadv_call({}, values, offsets), back.raw());
  }

  // The rest is local.

  std::size_t size() const;      ///< Items here, dropped ones included.
  std::size_t arrivals() const;  ///< Items that arrive here.

  std::span<const int> receivers() const;  ///< Ascending, each once.
  std::span<const int> senders() const;    ///< Likewise.

  /// The items of senders()[i] arrive at arrival_offsets()[i] up to arrival_offsets()[i + 1].
  std::span<const std::size_t> arrival_offsets() const;

 private:
  friend struct detail::untyped_route;  // For other languages.

  enum class direction { forward, reverse };
  struct plan;

  std::size_t inputs(direction way) const { return way == direction::forward ? size() : arrivals(); }
  std::size_t results(direction way) const { return way == direction::forward ? arrivals() : size(); }

  void move(direction way, const detail::call& input, const detail::output& out) const;
  void move(direction way, const detail::call& input, detail::raw_inbox& out) const;

  std::shared_ptr<plan> plan_;
};

}  // namespace herald
