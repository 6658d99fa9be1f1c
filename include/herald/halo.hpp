#pragma once

#include <herald/detail/halo_fold.hpp>
#include <herald/detail/raw_halo.hpp>
#include <herald/detail/values.hpp>
#include <herald/notifier.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace herald {
namespace detail {

template <class Range>
concept integer_range = std::integral<value_of<Range>>;

template <integer_range Range>
std::vector<std::int64_t> widened(const Range& range) {
  try {
    return {std::data(range), std::data(range) + std::size(range)};
  } catch (const std::bad_alloc&) {
    end_job_for_memory("halo");
  }
}

/// An element of `Range`, const if it cannot be written.
template <class Range>
using element_of = std::remove_reference_t<decltype(*std::data(std::declval<Range&>()))>;

}  // namespace detail

/// A view of one quantity's owned values and ghost values, so that several can travel in one message.
template <class Owned, class Ghost>
struct halo_field {
  static_assert(std::is_same_v<const Owned, const Ghost>, "owned values and ghosts must have one type");

  template <detail::contiguous_values OwnedRange, detail::contiguous_values GhostRange>
  halo_field(OwnedRange&& owned_values, GhostRange&& ghost_values, std::size_t values_per_entry = 1)
      : owned{std::data(owned_values), static_cast<std::size_t>(std::size(owned_values))},
        ghosts{std::data(ghost_values), static_cast<std::size_t>(std::size(ghost_values))},
        width{values_per_entry} {
    static_assert(std::is_const_v<Owned> || !detail::is_temporary<OwnedRange>);
    static_assert(std::is_const_v<Ghost> || !detail::is_temporary<GhostRange>);
  }

  std::span<Owned> owned;
  std::span<Ghost> ghosts;
  std::size_t width;
};

// A temporary container can be read, but a result in it would be lost.
template <class Owned, class Ghosts, class... Width>
halo_field(Owned&&, Ghosts&&, Width...) -> halo_field<
    std::conditional_t<detail::is_temporary<Owned>, const detail::value_of<Owned>, detail::element_of<Owned>>,
    std::conditional_t<detail::is_temporary<Ghosts>, const detail::value_of<Ghosts>,
                       detail::element_of<Ghosts>>>;

/// Ghost exchange: discovers once who holds copies of whose entries, for any number of exchanges.
///
/// Making a halo is collective, under the notifier's contract. Copying and destroying one are local, and
/// copies are one halo. All ranks start a halo's exchanges in the same order, but an exchange waits only for
/// the rank's own neighbours. Bad input therefore throws on its rank, and on those that expect data from it.
/// Each entry has `width` values, and an array must have exactly that many. docs/halo.md has the rest.
class halo {
 public:
  /// Ghost i is a copy of entry indices[i] of rank owners[i]. Any order, repeats and the caller's own rank
  /// are fine. Costs two payload calls, the second without discovery.
  template <std::integral Count, detail::integer_range Owners = std::vector<int>,
            detail::integer_range Indices = std::vector<std::int64_t>>
  halo(const notifier& n, Count owned_count, const Owners& owners, const Indices& indices)
      : raw_{n, static_cast<std::int64_t>(owned_count), detail::widened(owners), detail::widened(indices)} {}

  /// Ghost i is a copy of the entry, on any rank, whose id is ghost_ids[i]. Also costs a `directory`.
  template <detail::integer_range Owned = std::vector<std::int64_t>,
            detail::integer_range Ghosts = std::vector<std::int64_t>>
  static halo from_ids(const notifier& n, const Owned& owned_ids, const Ghosts& ghost_ids) {
    return halo{detail::raw_halo::from_ids(n, detail::widened(owned_ids), detail::widened(ghost_ids))};
  }

  /// Copies each owned entry to its ghosts.
  template <detail::contiguous_values Owned, detail::contiguous_values Ghosts>
  void update(const Owned& owned, Ghosts&& ghosts, std::size_t width = 1) const {
    update(halo_field{owned, std::forward<Ghosts>(ghosts), width});
  }

  /// Sets owned = op(owned, ghost) for each ghost: by rank, and on one rank in the order of its ghosts.
  template <detail::contiguous_values Ghosts, detail::contiguous_values Owned, class Op>
  void accumulate(const Ghosts& ghosts, Owned&& owned, Op op, std::size_t width = 1) const {
    accumulate(std::move(op), halo_field{std::forward<Owned>(owned), ghosts, width});
  }

  /// The non-blocking forms. They read the input before they return, and write the output when the exchange
  /// is finished through its handle. Meanwhile both arrays are the caller's to use.
  template <detail::contiguous_values Owned, detail::contiguous_values Ghosts>
  pending_exchange start_update(const Owned& owned, Ghosts&& ghosts, std::size_t width = 1) const {
    return start_update(halo_field{owned, std::forward<Ghosts>(ghosts), width});
  }
  template <detail::contiguous_values Ghosts, detail::contiguous_values Owned, class Op>
  pending_exchange start_accumulate(const Ghosts& ghosts, Owned&& owned, Op op, std::size_t width = 1) const {
    return start_accumulate(std::move(op), halo_field{std::forward<Owned>(owned), ghosts, width});
  }

  /// The same four for several fields, of any types and widths, in one message to each neighbour.
  template <class... Owned, class... Ghost>
  void update(const halo_field<Owned, Ghost>&... fields) const {
    raw_.run({detail::halo_direction::update, list(to_ghosts(fields)...)});
  }
  template <class Op, class... Owned, class... Ghost>
  void accumulate(Op op, const halo_field<Owned, Ghost>&... fields) const {
    raw_.run({detail::halo_direction::accumulate, list(to_owned<Op>(fields)...), {&op}});
  }
  template <class... Owned, class... Ghost>
  pending_exchange start_update(const halo_field<Owned, Ghost>&... fields) const {
    return raw_.start({detail::halo_direction::update, list(to_ghosts(fields)...)});
  }
  template <class Op, class... Owned, class... Ghost>
  pending_exchange start_accumulate(Op op, const halo_field<Owned, Ghost>&... fields) const {
    return raw_.start(
        {detail::halo_direction::accumulate, list(to_owned<Op>(fields)...), detail::halo_operation_of(op)});
  }

  // The rest is local.

  std::size_t owned_count() const { return raw_.owned_count(); }
  std::size_t ghost_count() const { return raw_.ghost_count(); }

  std::span<const int> senders() const { return raw_.senders(); }      ///< Of an update here, ascending.
  std::span<const int> receivers() const { return raw_.receivers(); }  ///< Of an update from here, likewise.

 private:
  explicit halo(const detail::raw_halo& raw) : raw_{raw} {}

  template <class... Fields>
  static std::array<detail::raw_halo_field, sizeof...(Fields)> list(const Fields&... fields) {
    return {fields...};
  }

  template <class Owned, class Ghost>
  static detail::raw_halo_field to_ghosts(const halo_field<Owned, Ghost>& field) {
    static_assert(!std::is_const_v<Ghost>, "an update writes the ghosts: they cannot be const or temporary");
    return {detail::bytes_of(field.owned), detail::writable_bytes_of(field.ghosts), sizeof(Ghost),
            field.width};
  }

  template <class Op, class Owned, class Ghost>
  static detail::raw_halo_field to_owned(const halo_field<Owned, Ghost>& field) {
    static_assert(!std::is_const_v<Owned>,
                  "an accumulation writes the owned values: they cannot be const or temporary");
    static_assert(std::is_invocable_v<Op&, const Owned&, const Owned&>, "op must take two of the values");
    return {detail::bytes_of(field.ghosts), detail::writable_bytes_of(field.owned), sizeof(Owned),
            field.width, &detail::fold_entries<Owned, Op>};
  }

  detail::raw_halo raw_;
};

}  // namespace herald
