#pragma once

#include <string_view>

namespace herald::detail {

/// Ends the job, for a failure that the ranks cannot agree on.
[[noreturn]] void fail(std::string_view cause) noexcept;

}  // namespace herald::detail
