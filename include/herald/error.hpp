#pragma once

#include <herald/detail/export.h>

#include <stdexcept>

namespace herald {

/// Bad input. A collective call throws it on every rank, naming the rank at fault and the cause.
class HERALD_API error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace herald
