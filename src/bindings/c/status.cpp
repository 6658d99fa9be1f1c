#include "bindings/c/status.hpp"

#include <array>
#include <cstdio>
#include <new>

namespace herald::bindings {
namespace {

// Not a string, so that reporting a lack of memory needs none.
thread_local std::array<char, 1024> last_message;

herald_status failure(herald_status status, const char* message) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  return status;
}

}  // namespace

herald_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const error& cause) {
    return failure(HERALD_BAD_INPUT, cause.what());
  } catch (const std::bad_alloc&) {
    return failure(HERALD_NO_MEMORY, "herald: out of memory");
  } catch (const std::exception& cause) {
    return failure(HERALD_FAILED, cause.what());
  } catch (...) {
    return failure(HERALD_FAILED, "herald: unknown exception");
  }
}

void throw_null(const char* name) { throw error{std::string{"herald: "} + name + " is null"}; }

}  // namespace herald::bindings

const char* herald_error_message(void) { return herald::bindings::last_message.data(); }
