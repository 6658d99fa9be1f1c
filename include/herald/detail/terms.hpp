#pragma once

#include <array>
#include <cstdint>

namespace herald::detail {

/// What every rank must pass alike. A difference is reported by these names, which must be literals.
struct terms {
  struct term {
    const char* name = nullptr;
    std::uint64_t value = 0;
  };
  const char* operation = "";
  std::array<term, 3> values{};
};

}  // namespace herald::detail
