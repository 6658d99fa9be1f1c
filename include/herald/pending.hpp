#pragma once

#include <herald/detail/export.h>
#include <herald/detail/call.hpp>
#include <herald/inbox.hpp>

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace herald {
namespace detail {

struct queued_call;

/// A call in flight, without its type.
class HERALD_API raw_pending {
 public:
  raw_pending() = default;
  explicit raw_pending(queued_call* started) : call_{started} {}

  bool valid() const { return call_ != nullptr; }
  bool test();
  void wait(result out);
  call_kind kind() const;

  /// Gives up the call, for the constructor to take again.
  queued_call* release() { return call_.release(); }

 private:
  struct HERALD_API drop {
    void operator()(queued_call* dropped) const noexcept;
  };
  std::unique_ptr<queued_call, drop> call_;
};

}  // namespace detail

/// A call in flight. It borrows the inputs: keep them alive and unchanged until `test` says true, `wait`
/// returns or the handle is gone. Dropping the handle finishes the call and discards its result; while an
/// exception unwinds, it copies the inputs instead and lets the call finish later, unless they are
/// already being read or a callback has yet to run.
template <class T>
class [[nodiscard]] pending {
 public:
  using result_type = std::conditional_t<std::is_void_v<T>, std::vector<int>, inbox<T>>;

  pending() = default;
  explicit pending(detail::raw_pending raw) : raw_{std::move(raw)} {}

  /// False once `wait` has taken the result.
  bool valid() const { return raw_.valid(); }

  /// Advances the call without blocking, and says whether `wait` would return at once.
  bool test() { return raw_.test(); }

  /// Finishes the call. Bad input on any rank throws `herald::error` here.
  result_type wait() {
    result_type out;
    wait(out);
    return out;
  }

  /// Trades memory with `out`, so that a loop of calls allocates nothing.
  void wait(result_type& out) {
    if constexpr (std::is_void_v<T>) {
      raw_.wait({.senders = &out});
    } else {
      raw_.wait({.messages = &out.raw()});
    }
  }

 private:
  detail::raw_pending raw_;
};

}  // namespace herald
