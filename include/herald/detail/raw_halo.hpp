#pragma once

#include <herald/detail/export.h>
#include <herald/notifier.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace herald::detail {

class halo_state;
struct halo_exchange;

/// Entries of an array: those at `indices`, or the first `count` if that is null.
struct halo_entries {
  std::byte* array;
  const std::uint32_t* indices;
  std::size_t count;
  std::size_t width;
};

/// Sets entry = op(entry, value) for each of `entries` in turn. `values` lie end to end, and may be
/// unaligned.
using halo_fold = void (*)(void* op, const halo_entries& entries, const std::byte* values);

/// One array's part in an exchange. An update reads `owned`, and an accumulation reads `ghosts`.
struct raw_halo_field {
  std::span<const std::byte> input;
  std::span<std::byte> output;
  std::size_t element_size = 1;
  std::size_t width = 1;
  halo_fold fold = nullptr;  ///< Only for an accumulation.
  std::uint64_t type = 0;    ///< Anything else on which neighbours must agree.
};

/// The first argument of a `halo_fold`. An exchange in flight borrows it, unless `move_to` is set.
struct halo_operation {
  void* op = nullptr;
  void (*move_to)(void* op, void* place) = nullptr;
  void (*destroy)(void* op) noexcept = nullptr;
  std::size_t size = 0;
  std::size_t alignment = 1;
};

enum class halo_direction { update, accumulate };

/// One rank's input to one exchange, without its types. Only the fields' outputs must outlive `start`.
struct halo_call {
  halo_direction direction;
  std::span<const raw_halo_field> fields;
  halo_operation operation{};
  std::string_view fault{};  ///< Bad input that a layer above found.
};

}  // namespace herald::detail

namespace herald {

/// A halo's exchange in flight. Its input has been read; its output must live until the exchange is finished.
///
/// Dropping the handle finishes the exchange, and prints any error. While an exception unwinds, it waits
/// for nobody and leaves the output as it is.
class [[nodiscard]] pending_exchange {
 public:
  pending_exchange() = default;
  pending_exchange(std::shared_ptr<detail::halo_state> halo, detail::halo_exchange& started) noexcept;
  HERALD_API pending_exchange(pending_exchange&& other) noexcept;
  HERALD_API pending_exchange& operator=(pending_exchange&& other) noexcept;
  ~pending_exchange() {
    if (valid()) drop();
  }

  /// False once `wait` has been called.
  bool valid() const { return exchange_ != nullptr; }

  /// Finishes the exchange if that takes no waiting. Any error is kept for `wait`.
  HERALD_API bool test();

  /// Finishes the exchange. Throws `herald::error` for bad input here, or on a rank that sends here.
  HERALD_API void wait();

  /// Gives up the exchange as unwinding does: for languages whose arrays may be collected with the handle.
  HERALD_API void abandon() noexcept;

 private:
  HERALD_API void drop() noexcept;

  std::shared_ptr<detail::halo_state> halo_;
  detail::halo_exchange* exchange_ = nullptr;
  int exceptions_ = 0;  // Those that were unwinding when the handle was made.
};

namespace detail {

/// A halo without its types. A `fault` is bad input that a layer above found.
class HERALD_API raw_halo {
 public:
  raw_halo(const notifier& n, std::int64_t owned_count, std::span<const std::int64_t> owners,
           std::span<const std::int64_t> indices, std::string_view fault = {});
  static raw_halo from_ids(const notifier& n, std::span<const std::int64_t> owned_ids,
                           std::span<const std::int64_t> ghost_ids, std::string_view fault = {});

  // No move operations: a halo that was moved from still works.
  raw_halo(const raw_halo&) = default;
  raw_halo& operator=(const raw_halo&) = default;
  ~raw_halo() = default;

  void run(const halo_call& input) const;
  pending_exchange start(const halo_call& input) const;

  std::size_t owned_count() const;
  std::size_t ghost_count() const;
  std::span<const int> senders() const;
  std::span<const int> receivers() const;

 private:
  explicit raw_halo(std::shared_ptr<halo_state> state) : state_{std::move(state)} {}

  std::shared_ptr<halo_state> state_;
};

}  // namespace detail
}  // namespace herald
