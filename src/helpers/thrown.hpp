#pragma once

#include <exception>
#include <string>

namespace herald::detail {

/// Tells other ranks of the exception that is being handled, which came from the user's `culprit`.
inline std::string describe_thrown(const std::string& culprit) {
  try {
    throw;
  } catch (const std::exception& thrown) {
    return culprit + " threw: " + thrown.what();
  } catch (...) {
    return culprit + " threw something other than a std::exception";
  }
}

}  // namespace herald::detail
