#pragma once

#include <new>
#include <string_view>

namespace herald::detail {

/// Ends the job, for a failure that the ranks cannot agree on.
[[noreturn]] void fail(std::string_view cause) noexcept;
[[noreturn]] void fail(const char* operation, std::string_view cause) noexcept;

/// The same, for the exception that is being handled.
[[noreturn]] void fail_on_exception() noexcept;

/// Runs part of a call. An exception from there, such as bad_alloc, would leave other ranks waiting.
template <class Part>
auto or_fail(Part part) noexcept {
  try {
    return part();
  } catch (...) {
    fail_on_exception();
  }
}

/// Runs a collective call. Other ranks would wait for one whose memory ran out, so that ends the job.
template <class Body>
decltype(auto) collectively(const char* operation, Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    fail(operation, "out of memory");
  }
}

}  // namespace herald::detail
