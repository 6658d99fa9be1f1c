#pragma once

#include <herald/detail/hash.hpp>

#include <array>
#include <cstdint>

namespace herald::detail {

struct operation_name {
  consteval operation_name(const char* literal) : text{literal}, hash{hash_text(literal)} {}

  const char* text;
  std::uint64_t hash;
};

/// What every rank must pass alike. A difference is reported by these names, which must be literals.
struct collective_arguments {
  struct argument {
    const char* name = nullptr;
    std::uint64_t value = 0;
  };
  operation_name operation;
  std::array<argument, 3> values{};
};

}  // namespace herald::detail
