// The life of an exchange, blocking or through its handle.

#include "base/fail.hpp"
#include "helpers/halo/arguments.hpp"
#include "helpers/halo/state.hpp"

#include <cstdio>
#include <utility>

namespace herald {
namespace detail {
namespace {

void destroy_op(halo_exchange& exchange) {
  if (exchange.destroy_op != nullptr) std::exchange(exchange.destroy_op, nullptr)(exchange.op);
}

void recycle(halo_exchange& exchange) {
  destroy_op(exchange);
  exchange.state = halo_exchange::phase::unused;
  exchange.abandoned = false;
  exchange.cause.clear();
  exchange.thrown = nullptr;
}

[[noreturn]] [[gnu::noinline]] void throw_error_of(halo_exchange& exchange) {
  const std::exception_ptr thrown = exchange.thrown;
  const std::string cause = std::move(exchange.cause);
  recycle(exchange);
  if (thrown) std::rethrow_exception(thrown);
  const char* const operation = name_of(exchange.direction);
  throw collectively(operation, [&] {
    return error{std::string{"herald: "} + operation + ": rank " + std::to_string(exchange.culprit) + ": " +
                 cause};
  });
}

}  // namespace

void halo_state::require_open() const {
  if (!is_open()) [[unlikely]]
    throw error{"herald: the halo's communicator has been freed, or MPI has been finalized"};
}

// Flat, since for a few values the calls between the stages would cost as much as the transfer.
[[gnu::hot, gnu::flatten]] void halo_state::run(const halo_call& input) {
  require_open();
  const std::unique_lock guard = lock_if_needed();
  conclude(collectively(name_of(input.direction), [&]() -> halo_exchange& { return begin(input, true); }));
}

halo_exchange& halo_state::start(const halo_call& input) {
  require_open();
  std::unique_lock guard = lock_if_needed();
  return collectively(name_of(input.direction), [&]() -> halo_exchange& {
    halo_exchange& exchange = begin(input, false);
    leave_in_flight(guard);
    return exchange;
  });
}

bool halo_state::test(halo_exchange& exchange) {
  const std::unique_lock guard = lock_if_needed();
  if (exchange.state == halo_exchange::phase::finished) return true;
  return collectively(name_of(exchange.direction), [&] {
    const std::optional<waiting_for> reason = advance(exchange, false);
    reason ? pause_after_test(*reason) : finish(exchange);
    return !reason;
  });
}

void halo_state::wait(halo_exchange& exchange) {
  const std::unique_lock guard = lock_if_needed();
  conclude(exchange);
}

void halo_state::conclude(halo_exchange& exchange) {
  if (exchange.state != halo_exchange::phase::finished) {
    const char* const operation = name_of(exchange.direction);
    collectively(operation, [&] {
      wait_until(operation, [&] { return advance(exchange, true); }, [&] { return missing_ranks(exchange); });
    });
    finish(exchange);
  }
  if (!exchange.cause.empty() || exchange.thrown) [[unlikely]]
    throw_error_of(exchange);
  recycle(exchange);
}

void halo_state::abandon(halo_exchange& exchange) {
  const std::unique_lock guard = lock_if_needed();
  if (exchange.state == halo_exchange::phase::finished) return recycle(exchange);
  destroy_op(exchange);
  exchange.abandoned = true;
  ++abandoned_;
}

void halo_state::release_memory() {
  const std::unique_lock guard = lock_if_needed();
  if (in_flight_ != 0) return;
  exchanges_.clear();
  neighbours.clear();
}

[[gnu::noinline]] bool halo_state::advance_all() {
  bool transfers_are_left = false;
  for (const auto& exchange : exchanges_) {
    if (exchange->state != halo_exchange::phase::in_flight) continue;
    if (advance(*exchange, false)) {
      transfers_are_left = true;
    } else if (exchange->abandoned) {
      finish(*exchange);
      recycle(*exchange);
      --abandoned_;
    }
  }
  return transfers_are_left;
}

void raw_halo::run(const halo_call& input) const { state_->run(input); }

pending_exchange raw_halo::start(const halo_call& input) const { return {state_, state_->start(input)}; }

}  // namespace detail

pending_exchange::pending_exchange(std::shared_ptr<detail::halo_state> halo,
                                   detail::halo_exchange& started) noexcept
    : halo_{std::move(halo)}, exchange_{&started}, exceptions_{std::uncaught_exceptions()} {}

pending_exchange::pending_exchange(pending_exchange&& other) noexcept
    : halo_{std::move(other.halo_)},
      exchange_{std::exchange(other.exchange_, nullptr)},
      exceptions_{other.exceptions_} {}

pending_exchange& pending_exchange::operator=(pending_exchange&& other) noexcept {
  if (this == &other) return *this;
  if (valid()) drop();
  halo_ = std::move(other.halo_);
  exchange_ = std::exchange(other.exchange_, nullptr);
  exceptions_ = other.exceptions_;
  return *this;
}

bool pending_exchange::test() { return !valid() || halo_->test(*exchange_); }

void pending_exchange::wait() {
  if (valid()) std::exchange(halo_, nullptr)->wait(*std::exchange(exchange_, nullptr));
}

void pending_exchange::abandon() noexcept {
  if (valid()) std::exchange(halo_, nullptr)->abandon(*std::exchange(exchange_, nullptr));
}

void pending_exchange::drop() noexcept {
  if (std::uncaught_exceptions() > exceptions_) return abandon();
  try {
    wait();
  } catch (const std::exception& lost) {
    std::fprintf(stderr, "%s (in an exchange whose handle was dropped)\n", lost.what());
  } catch (...) {
    std::fputs("herald: halo::accumulate: the operation threw (in an exchange whose handle was dropped)\n",
               stderr);
  }
}

}  // namespace herald
