#pragma once

// Turns exceptions into statuses.

#include <herald/c/status.h>
#include <herald/error.hpp>

#include "base/fail.hpp"

#include <string>
#include <utility>

namespace herald::bindings {

/// Keeps the message of the exception that is being handled, and returns its status.
herald_status status_of_exception() noexcept;

template <class Body>
herald_status local_call(Body body) noexcept {
  try {
    body();
    return HERALD_OK;
  } catch (...) {
    return status_of_exception();
  }
}

template <class Body>
herald_status collective_call(const char* operation, Body body) noexcept {
  return local_call([&] { detail::collectively(operation, body); });
}

[[noreturn]] void throw_null(const char* name);

/// For arguments without which this rank cannot even tell the others.
template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw_null(name);
  return *pointer;
}

template <class Handle>
void destroy(Handle** handle) {
  if (handle != nullptr) delete std::exchange(*handle, nullptr);
}

}  // namespace herald::bindings
