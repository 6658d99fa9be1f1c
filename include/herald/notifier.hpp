#pragma once

#include <herald/detail/export.h>
#include <herald/algorithm.hpp>
#include <herald/counters.hpp>
#include <herald/detail/call.hpp>
#include <herald/error.hpp>
#include <herald/inbox.hpp>
#include <herald/options.hpp>
#include <herald/pending.hpp>

#include <mpi.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace herald {
class notifier;

namespace detail {
struct notifier_state;
inline const std::shared_ptr<notifier_state>& state_of(const notifier& n);

/// The notifier's calls without their types, blocking and non-blocking.
HERALD_API void run(const notifier& n, const call& input, result out);
HERALD_API raw_pending start(const notifier& n, const call& input, bool copy_input);

/// Takes this rank's part in making a notifier, and makes that throw on every rank.
[[noreturn]] HERALD_API void refuse_notifier(MPI_Comm comm, std::string cause);

/// For a rank whose memory ran out on its way into a collective call, in which the others would wait.
[[noreturn]] HERALD_API void end_job_for_memory(const char* operation) noexcept;

/// Whether an argument's elements die with the statement, so that a call in flight must copy them.
template <class Range>
constexpr bool is_temporary = !std::ranges::borrowed_range<Range>;
}  // namespace detail

/// Tells each rank who sends to it, and delivers the data. docs/api.md has the contract.
///
/// Every exchange is collective, and costs what its algorithm costs. `receivers` may be unsorted, repeat
/// ranks and name the caller. Bad input on one rank throws `herald::error` on all. A form that takes its
/// result last reuses that memory, and its input may alias it. Copies of a notifier share their counters.
class HERALD_API notifier {
 public:
  /// Collective. Destruction is local.
  explicit notifier(MPI_Comm comm, const algorithm& choice = {}, const options& settings = {});

  // No move operations: a notifier that was moved from still works.
  notifier(const notifier&) = default;
  notifier& operator=(const notifier&) = default;
  ~notifier() = default;

  /// The ranks that named this one, ascending, each once.
  std::vector<int> notify(std::span<const int> receivers) {
    std::vector<int> senders;
    notify(receivers, senders);
    return senders;
  }
  void notify(std::span<const int> receivers, std::vector<int>& senders) {
    detail::run(*this, {.receivers = receivers}, {.senders = &senders});
  }

  /// Sends `width` values to each entry of `receivers`.
  template <detail::contiguous_values Values, class T = detail::value_of<Values>>
  inbox<T> notify_payload(std::span<const int> receivers, const Values& values, std::size_t width = 1) {
    inbox<T> out;
    notify_payload(receivers, values, width, out);
    return out;
  }
  template <detail::contiguous_values Values>
  void notify_payload(std::span<const int> receivers, const Values& values,
                      inbox<detail::value_of<Values>>& out) {
    notify_payload(receivers, values, 1, out);
  }
  template <detail::contiguous_values Values>
  void notify_payload(std::span<const int> receivers, const Values& values, std::size_t width,
                      inbox<detail::value_of<Values>>& out) {
    detail::run(*this, detail::payload_call(receivers, values, width), {.messages = &out.raw()});
  }

  /// Sends values[offsets[i]] up to values[offsets[i + 1]] to receivers[i].
  template <detail::contiguous_values Values, class T = detail::value_of<Values>>
  inbox<T> notify_payloadv(std::span<const int> receivers, const Values& values,
                           std::span<const std::size_t> offsets) {
    inbox<T> out;
    notify_payloadv(receivers, values, offsets, out);
    return out;
  }
  template <detail::contiguous_values Values>
  void notify_payloadv(std::span<const int> receivers, const Values& values,
                       std::span<const std::size_t> offsets, inbox<detail::value_of<Values>>& out) {
    detail::run(*this, detail::payloadv_call(receivers, values, offsets), {.messages = &out.raw()});
  }

  /// The non-blocking forms. Calls on one communicator run in the order in which they began.
  /// Inputs are borrowed, as `pending` describes; temporaries are copied.
  template <class Receivers>
  pending<void> start_notify(Receivers&& receivers) {
    return pending<void>{detail::start(*this, {.receivers = receivers}, detail::is_temporary<Receivers>)};
  }
  template <class Receivers, detail::contiguous_values Values, class T = detail::value_of<Values>>
  pending<T> start_payload(Receivers&& receivers, Values&& values, std::size_t width = 1) {
    constexpr bool copy = detail::is_temporary<Receivers> || detail::is_temporary<Values>;
    return pending<T>{detail::start(*this, detail::payload_call(receivers, values, width), copy)};
  }
  template <class Receivers, detail::contiguous_values Values, class Offsets,
            class T = detail::value_of<Values>>
  pending<T> start_payloadv(Receivers&& receivers, Values&& values, Offsets&& offsets) {
    constexpr bool copy =
        detail::is_temporary<Receivers> || detail::is_temporary<Values> || detail::is_temporary<Offsets>;
    return pending<T>{detail::start(*this, detail::payloadv_call(receivers, values, offsets), copy)};
  }

  // The rest is local.

  MPI_Comm comm() const;  ///< As given to the constructor.
  int rank() const;
  int size() const;

  /// What really runs, such as "nary:4,4,4", "auto (node)" or "rsx (as pcx: MPI gave no window)".
  std::string description() const;

  /// Up to which size data was eager in the latest call. Empty if that followed no fixed limit.
  std::optional<std::size_t> inline_bytes() const;

  herald::counters counters() const;
  void reset_counters();

 private:
  friend const std::shared_ptr<detail::notifier_state>& detail::state_of(const notifier& n);

  std::shared_ptr<detail::notifier_state> state_;
};

inline const std::shared_ptr<detail::notifier_state>& detail::state_of(const notifier& n) { return n.state_; }

/// The "auto" notifier of `comm`. Collective the first time. Once `comm` is freed, its calls throw.
HERALD_API notifier& default_notifier(MPI_Comm comm);

}  // namespace herald
