// The life of an exchange, blocking or through its handle.

#include "base/fail.hpp"
#include "helpers/halo/arguments.hpp"
#include "helpers/halo/state.hpp"

#include <utility>

namespace herald {
namespace detail {
namespace {

void require_open(const halo_core& core) {
  if (!core.is_open()) [[unlikely]]
    throw error{"herald: the halo's communicator has been freed, or MPI has been finalized"};
}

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

[[noreturn]] void throw_error_of(halo_exchange& exchange) {
  const std::exception_ptr thrown = exchange.thrown;
  const std::string text = std::string{"herald: "} + name_of(exchange.direction) + ": rank " +
                           std::to_string(exchange.culprit) + ": " + exchange.cause;
  recycle(exchange);
  if (thrown) std::rethrow_exception(thrown);
  throw error{text};
}

}  // namespace

void halo_state::run(const halo_call& input) {
  require_open(core);
  wait(collectively(name_of(input.direction), [&]() -> halo_exchange& { return begin(input, true); }));
}

halo_exchange& halo_state::start(const halo_call& input) {
  require_open(core);
  return collectively(name_of(input.direction), [&]() -> halo_exchange& { return begin(input, false); });
}

bool halo_state::test(halo_exchange& exchange) {
  if (exchange.state == halo_exchange::phase::finished) return true;
  const auto missing = collectively(name_of(exchange.direction), [&] { return advance(exchange, false); });
  missing ? core.idle(*missing) : finish(exchange);
  return !missing;
}

void halo_state::wait(halo_exchange& exchange) {
  if (exchange.state != halo_exchange::phase::finished) {
    collectively(name_of(exchange.direction), [&] { core.wait([&] { return advance(exchange, true); }); });
    finish(exchange);
  }
  if (!exchange.cause.empty() || exchange.thrown) [[unlikely]]
    throw_error_of(exchange);
  recycle(exchange);
}

void halo_state::abandon(halo_exchange& exchange) {
  if (exchange.state == halo_exchange::phase::finished) return recycle(exchange);
  exchange.abandoned = true;
  keep_alive_ = shared_from_this();
  destroy_op(exchange);
}

void halo_state::advance_all() {
  for (const auto& exchange : exchanges_) {
    if (exchange->state != halo_exchange::phase::in_flight) continue;
    if (advance(*exchange, false) || !exchange->abandoned) continue;
    finish(*exchange);
    recycle(*exchange);
  }
  if (in_flight_ == 0) keep_alive_.reset();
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
  } catch (...) {  // NOLINT(bugprone-empty-catch): nobody is left to tell.
  }
}

}  // namespace herald
