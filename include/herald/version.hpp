#pragma once

#include <herald/detail/export.h>

namespace herald {

/// The library's version, as "major.minor.patch".
HERALD_API const char* version() noexcept;

}  // namespace herald
